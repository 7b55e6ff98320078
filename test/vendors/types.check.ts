import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import { toStrictJsonSchema } from 'openai/lib/transform';
import { expect, test } from 'vitest';
import { toJsonSchema } from '../../src/actions/json-schema.ts';
import { serveApi } from '../providers/apis/api.ts';
import {
  at,
  CALLS,
  CONVERSATION,
  converse,
  HELLO,
  SPACES,
  SUBJECTS,
  type Subject,
  TREE,
} from '../providers/fixtures.ts';

const IMPORTS = `
import type Anthropic from '@anthropic-ai/sdk';
import type { Content, GenerationConfig, Tool, ToolConfig } from '@google/genai';
import type { ChatCompletionInput } from '@huggingface/tasks';
import type { ChatRequest } from 'ollama';
import type OpenAI from 'openai';
import type { AiSdkModel } from '../../../src/providers/ai-sdk.ts';
// A compatible host gets back the reasoning that it wrote, in a field that OpenAI's own service does not have.
type Chat = Omit<OpenAI.ChatCompletionCreateParamsNonStreaming, 'messages'> & {
  messages: Array<OpenAI.ChatCompletionMessageParam & { reasoning_content?: string }>;
};
// An enum of Google's SDK is a string on the wire.
type Wire<T> = T extends string ? \`\${T}\` : { [Key in keyof T]: Wire<T[Key]> };`;

const TYPES: Record<keyof typeof SUBJECTS, string> = {
  anthropic: 'Anthropic.MessageCreateParamsNonStreaming',
  openai: 'OpenAI.Responses.ResponseCreateParamsNonStreaming',
  // The SDK has types for the parts of the body, but none for the whole.
  gemini:
    '{ contents: Content[]; systemInstruction?: Content; generationConfig?: GenerationConfig; tools?: Tool[]; toolConfig?: Wire<ToolConfig> }',
  // The server reads `truncate`, which its client leaves out.
  ollama: 'ChatRequest & { truncate: boolean }',
  huggingface: 'ChatCompletionInput',
  openaiCompatible: 'Chat',
  'openaiCompatible, strict': 'Chat',
};

const SCHEMAS = [
  ...Object.values(SPACES).map(({ actions, ...options }) => actions.jsonSchema(options)),
  toJsonSchema(TREE),
];

async function requestsOf({ api, make }: Subject) {
  const server = await serveApi(api, { calls: CALLS });
  const model = make(at(server));
  await converse(model);
  await model.generate(CONVERSATION);
  for (const schema of SCHEMAS) await model.generate({ ...HELLO, schema });
  return server.seen;
}

// As literals, the bodies that were really sent are checked for unknown fields too.
test("every request body satisfies the vendor's own type, and every AI SDK model satisfies ours", async () => {
  const lines = [IMPORTS];
  for (const [name, subject] of Object.entries(SUBJECTS)) {
    const type = TYPES[name as keyof typeof TYPES];
    for (const { body } of await requestsOf(subject)) lines.push(`(${JSON.stringify(body)}) satisfies ${type};`);
    lines.push('// @ts-expect-error', `(7 as number) satisfies ${type};`);
  }
  for (const version of ['v2', 'v3', 'v4'])
    lines.push(`(await import('openai-${version}')).openai('id') satisfies AiSdkModel;`);

  const folder = `${import.meta.dirname}/.cache`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/bodies.ts`, lines.join('\n'));
  const config = {
    extends: '../../../tsconfig.json',
    compilerOptions: { incremental: false, tsBuildInfoFile: null },
    include: ['bodies.ts'],
  };
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify(config));
  const tsc = createRequire(import.meta.url).resolve('typescript/lib/tsc.js');
  const { stdout, status } = spawnSync(process.execPath, [tsc, '-p', folder], { encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});

test("OpenAI's own converter finds nothing to change in the schemas", async () => {
  const schemas = (await requestsOf(SUBJECTS.openai)).flatMap(({ schema }) => (schema ? [schema] : []));
  expect(schemas).toHaveLength(SCHEMAS.length);
  for (const schema of schemas) expect(toStrictJsonSchema(schema)).toEqual(schema);
});

test("Anthropic's own converter finds no keyword to remove from the schemas", async () => {
  const schemas = (await requestsOf(SUBJECTS.anthropic)).flatMap(({ schema }) => (schema ? [schema] : []));
  // The converter leaves out the type of an enum, which the API takes either way.
  const untyped = (schema: object) =>
    JSON.parse(JSON.stringify(schema, (_, node) => (node?.enum ? { ...node, type: undefined } : node)));
  expect(schemas).toHaveLength(Object.keys(SPACES).length);
  for (const schema of schemas) expect(transformJSONSchema(schema)).toEqual(untyped(schema));
});
