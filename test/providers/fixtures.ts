import { ActionSpace, defineAction, type Message, type Model, type ModelReply, type ModelRequest } from 'tabwright';
import {
  anthropic,
  gemini,
  huggingface,
  ollama,
  openai,
  openaiCompatible,
  type ProviderOptions,
} from 'tabwright/providers';
import { z } from 'zod';
import { toolOf } from '../../src/actions/json-schema.ts';
import { anthropicApi } from './apis/anthropic.ts';
import { type Api, KEY } from './apis/api.ts';
import { geminiApi } from './apis/gemini.ts';
import { ollamaApi } from './apis/ollama.ts';
import { grammarChatApi, responsesApi, strictChatApi } from './apis/openai.ts';

/** A way to make a model, and the API that it speaks. */
export interface Subject {
  api: Api;
  /** Its package has no way to send a model's reasoning back. */
  dropsReasoning?: boolean;
  make(options: ProviderOptions & { baseURL: string; apiKey: string }): Model;
}

export const SUBJECTS = {
  anthropic: { api: anthropicApi, make: (options) => anthropic('claude-sonnet-5-6', options) },
  openai: { api: responsesApi, make: (options) => openai('gpt-6-luna', options) },
  gemini: { api: geminiApi, make: (options) => gemini('gemini-3.8-flash', options) },
  ollama: { api: ollamaApi, make: (options) => ollama('qwen3', options) },
  huggingface: { api: strictChatApi, make: (options) => huggingface('Qwen/Qwen3-32B', options) },
  openaiCompatible: { api: grammarChatApi, make: (options) => openaiCompatible('local', options) },
  'openaiCompatible, strict': {
    api: strictChatApi,
    make: (options) => openaiCompatible('routed', { ...options, strict: true }),
  },
} satisfies Record<string, Subject>;

/** Options that point a model at a local server, with next to no wait between retries. */
export function at({ url }: { url: string }) {
  return { baseURL: `${url}/v1`, apiKey: KEY, retryDelayMs: 1 };
}

export const HELLO: ModelRequest = {
  system: 'Be brief.',
  messages: [{ role: 'user', content: [{ type: 'text', text: 'Hello?' }] }],
};

export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

export const CONVERSATION: ModelRequest = {
  system: 'Be brief.',
  messages: [
    {
      role: 'user',
      content: [
        { type: 'text', text: 'What is this?' },
        { type: 'image', mediaType: 'image/png', data: PIXEL },
      ],
    },
    { role: 'assistant', content: [{ type: 'text', text: 'A dot.' }] },
    { role: 'user', content: [{ type: 'text', text: 'Which colour?' }] },
  ],
  maxOutputTokens: 200,
};

export const WITH_TOOLS: ModelRequest = {
  ...HELLO,
  tools: [toolOf('click', 'click it', z.object({ target: z.string() })), toolOf('back', 'go back', z.object({}))],
};

export const CALLS = [
  { name: 'click', input: { target: 'e1' } },
  { name: 'back', input: {} },
];

/**
 * Has `model` make `CALLS`, which its server must be scripted to do, and sends a second request. That has the reply as
 * it came, a turn that some other model took, and an image.
 */
export async function converse(model: Model): Promise<ModelReply> {
  const reply = await model.generate(WITH_TOOLS);
  const { calls = [], native } = JSON.parse(JSON.stringify(reply)) as ModelReply;
  const foreign = { id: 'step2call', name: 'click', input: { target: 'e2' } };
  const messages: Message[] = [
    ...HELLO.messages,
    { role: 'assistant', content: [], calls, native },
    {
      role: 'user',
      content: [],
      results: calls.map(({ id, name }, index) => ({ id, name, text: `Result ${index}`, failed: index > 0 })),
    },
    { role: 'assistant', content: [], calls: [foreign], native: { source: 'other/model', parts: [{ alien: true }] } },
    {
      role: 'user',
      results: [{ id: foreign.id, name: foreign.name, text: 'Clicked.' }],
      content: [
        { type: 'text', text: 'Look.' },
        { type: 'image', mediaType: 'image/png', data: PIXEL },
      ],
    },
  ];
  await model.generate({ ...WITH_TOOLS, messages });
  return reply;
}

export const RICH = z.object({
  name: z.string().min(2).max(5_000).describe('As the page spells it'),
  code: z
    .string()
    .regex(/(?=[a-z])[a-z]{3}/)
    .optional(),
  price: z.number().positive().max(10),
  stock: z.int().min(1).nullable(),
  seen: z.date(),
  link: z.url(),
  contact: z.email().optional(),
  tags: z.array(z.string()).min(2).max(9),
  sizes: z.record(z.string(), z.object({ count: z.number(), note: z.string().optional() })),
  range: z.tuple([z.number(), z.string()]),
  length: z.string().transform((text) => text.length),
  unit: z.enum(['kg', 'lb']).default('kg'),
  delivery: z.discriminatedUnion('free', [
    z.object({ free: z.literal(true), days: z.number().optional() }),
    z.object({ free: z.literal(false), fees: z.record(z.enum(['home', 'abroad']), z.number()) }),
  ]),
  maker: z.intersection(z.object({ brand: z.string() }), z.object({ country: z.string() })),
});

export const TREE = z.object({
  label: z.string().optional(),
  get children() {
    return z.array(TREE);
  },
});

const custom = new ActionSpace().with(
  defineAction({
    name: 'save_row',
    description: 'keep a row',
    schema: z.object({
      cells: z.record(z.string(), z.number()),
      sheet: z.string().optional(),
      copies: z.int().min(1).max(5).optional(),
    }),
    run() {},
  }),
);

/** Action spaces and outputs whose schema every API can enforce. */
export const SPACES: Record<string, { actions: ActionSpace; output?: z.ZodType; points?: boolean }> = {
  'the built-in actions': { actions: new ActionSpace() },
  'points as targets': { actions: new ActionSpace(), points: true },
  'a custom action': { actions: custom },
  'a custom action and a rich output': { actions: custom, output: RICH },
  'a rich output alone': { actions: new ActionSpace().only(['finish']), output: RICH },
  'a list as the output': {
    actions: new ActionSpace().only(['finish']),
    output: z.array(z.union([z.string(), z.number(), z.null()])),
  },
};
