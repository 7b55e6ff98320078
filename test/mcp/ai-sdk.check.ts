import * as v7 from 'ai';
import * as v5 from 'ai-v5';
import * as v6 from 'ai-v6';
import { aiSdkTools } from 'tabwright/mcp';
import { expect, test } from 'vitest';
import { serveContacts } from '../cli/support.ts';
import { newPage } from '../support/browser.ts';

/** A model of the SDK's own interface that calls one tool after another, and keeps what it was sent. */
function callingModel(specificationVersion: string, calls: Array<[string, object]>) {
  const requests = [];
  const doGenerate = async (request) => {
    const [toolName, input] = calls[requests.push(request) - 1] ?? [];
    const call = { type: 'tool-call', toolCallId: `call-${requests.length}`, toolName, input: JSON.stringify(input) };
    const reason = toolName ? 'tool-calls' : 'stop';
    return {
      content: [toolName ? call : { type: 'text', text: 'Added.' }],
      warnings: [],
      ...(specificationVersion === 'v2'
        ? { finishReason: reason, usage: {} }
        : { finishReason: { unified: reason }, usage: { inputTokens: {}, outputTokens: {} } }),
    };
  };
  return { specificationVersion, provider: 'test', modelId: 'scripted', supportedUrls: {}, doGenerate, requests };
}

test.each([
  [5, v5, 'v2'],
  [6, v6, 'v3'],
  [7, v7, 'v4'],
])('generateText of version %i fills in a form through the tools', async (_, sdk, specification) => {
  const site = await serveContacts();
  const { tools, close } = aiSdkTools({ page: await newPage() });
  const model = callingModel(specification, [
    ['navigate', { url: site.url }],
    ['screenshot', {}],
    ['click', { target: 'No such button' }],
    ['type', { target: 'Name', text: 'Ada', submit: true }],
  ]);
  const { text } = await sdk.generateText({ model, tools, prompt: 'Add Ada', stopWhen: sdk.stepCountIs(9) });
  await close();
  expect([text, site.added]).toEqual(['Added.', ['Ada:']]);

  const { prompt, tools: offered } = model.requests.at(-1);
  expect(offered.find(({ name }) => name === 'type').inputSchema).toMatchObject({
    type: 'object',
    properties: { target: { type: 'string' }, submit: { type: 'boolean' } },
    required: ['target', 'text'],
  });
  expect(prompt.filter(({ role }) => role === 'tool').map(({ content }) => content[0].output)).toMatchObject([
    { type: 'text', value: expect.stringContaining('Contacts') },
    { type: 'content', value: [{ type: 'text' }, { mediaType: 'image/jpeg' }] },
    { type: 'error-text', value: expect.stringContaining('not_found') },
    { type: 'text', value: expect.stringContaining('The contact was saved') },
  ]);
});
