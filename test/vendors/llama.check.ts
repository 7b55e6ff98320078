// Run with LLAMA_SERVER_URL set to a llama-server, such as http://127.0.0.1:8080/v1. Any model will do, however small.
// If its own chat template has no tools, start the server with `--chat-template-file test/vendors/chatml-tools.jinja`.
import { ActionSpace, type AgentEvent, type JsonSchema } from 'tabwright';
import { openaiCompatible } from 'tabwright/providers';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { toJsonSchema } from '../../src/actions/json-schema.ts';
import { agentOn } from '../inference/fixtures.ts';
import { CONVERSATION, HELLO, SPACES, TREE } from '../providers/fixtures.ts';

const baseURL = process.env.LLAMA_SERVER_URL;

describe.skipIf(!baseURL)('llama-server', () => {
  const model = () => openaiCompatible('local', { baseURL, temperature: 0 });
  const ask = (system: string, text: string, schema: JsonSchema, maxOutputTokens = 200) =>
    model().generate({
      system,
      messages: [{ role: 'user', content: [{ type: 'text', text }] }],
      schema,
      maxOutputTokens,
    });

  test('reports a cut-off reply, and the tokens that it had cached', async () => {
    await model().generate({ ...HELLO, maxOutputTokens: 1 });
    const { stop, usage } = await model().generate({ ...HELLO, maxOutputTokens: 1 });
    expect({ stop, outputTokens: usage?.outputTokens }).toEqual({ stop: 'length', outputTokens: 1 });
    expect(usage?.cachedInputTokens).toBeGreaterThan(0);
    expect(usage?.inputTokens).toBeGreaterThan(usage?.cachedInputTokens ?? 0);
  });

  test('writes a valid action', async () => {
    const actions = new ActionSpace();
    const schema = actions.jsonSchema();
    // A very small model would go on listing actions.
    Object.assign(Object(schema.properties).actions, { maxItems: 1 });
    const system = `Reply in JSON, as {"actions":[{"command":"click","target":"e1"}],"note":""}.\n${actions.describe()}`;
    const { text } = await ask(system, 'Click [e7 button "Pay"].', schema);
    expect(actions.names).toContain(actions.parse(JSON.parse(text).actions[0]).command);
  });

  test('keeps to bounds, tuples, enums and dates', async () => {
    const output = z.object({
      stars: z.int().min(41).max(45),
      pair: z.tuple([z.boolean(), z.enum(['kg', 'lb'])]),
      day: z.iso.date(),
      name: z.string().max(8).optional(),
    });
    const { text } = await ask('', 'Make up a review.', toJsonSchema(output));
    expect(output.safeParse(JSON.parse(text)).error).toBeUndefined();
  });

  const schemas = Object.entries(SPACES).map(
    ([name, { actions, ...options }]) => [name, actions.jsonSchema(options)] as const,
  );
  test.for([...schemas, ['recursion', toJsonSchema(TREE)] as const])(
    'compiles the schema for %s',
    async ([, schema]) => {
      // A prompt that names the fields is sent without the schema, so only the grammar can make the reply start right.
      const names = new Set(JSON.stringify(schema).match(/\w+( \w+)*/g));
      const { text } = await ask(`JSON. Words: ${[...names].sort().join(', ')}`, 'Write a poem.', schema, 24);
      expect(text).toMatch(/^\s*(```json\s*)?\{\s*"(actions|children|label)"/);
    },
  );

  describe('with native tools', () => {
    // A very small model calls nothing unless it is made to.
    const body = { tool_choice: 'required', parallel_tool_calls: false };
    const caller = () => openaiCompatible('local', { baseURL, temperature: 0, tools: true, maxOutputTokens: 48, body });

    test('takes every built-in command as a tool', async () => {
      const actions = new ActionSpace();
      const messages = [{ role: 'user' as const, content: [{ type: 'text' as const, text: 'Click "Pay".' }] }];
      const { calls } = await caller().generate({ system: '', messages, tools: actions.tools({ points: true }) });
      expect(actions.names).toContain(calls?.[0]?.name);
    });

    test('holds a conversation whose calls reach the page, and reads all of the turn before from its cache', async () => {
      const actions = new ActionSpace().only(['click']);
      const options = { model: caller(), actions, vision: 'never', recovery: false } as const;
      const { agent, url, page } = await agentOn(
        '<button onclick="out.textContent++">Add</button><p id="out">0</p>',
        options,
      );
      const calls: AgentEvent<'model'>[] = [];
      agent.on('model', (event) => calls.push(event));
      const { steps } = await agent.run('Click the button "Add" three times.', { url, limits: { maxSteps: 3 } });

      expect(steps.map(({ decision }) => decision.turn?.replies.at(-1)?.calls?.[0]?.name)).toEqual(
        Array(3).fill('click'),
      );
      const worked = steps.filter(({ results }) => results[0]?.element?.name === 'Add').length;
      expect(worked).toBeGreaterThan(0);
      expect(await page.textContent('#out')).toBe(String(worked));
      for (const [index, { cachedInputTokens }] of calls.slice(1).entries())
        expect(cachedInputTokens).toBeGreaterThanOrEqual(calls[index]?.inputTokens ?? Number.NaN);
    });
  });

  test('fails clearly on an image that the model cannot take', async () => {
    await expect(openaiCompatible('local', { baseURL, retries: 0 }).generate(CONVERSATION)).rejects.toThrow(/image/);
  });
});
