import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { JsonSchema } from 'tabwright';
import { z } from 'zod';
import { serve } from '../../support/server.ts';
import { sample } from './sample.ts';

export const KEY = 'private0key0of0the0tests';

export interface Call {
  id?: string;
  name: string;
  input: unknown;
}

/** A piece of a turn. `signed` is reasoning, or a signature, that the API had handed out. */
export type Part = string | { image: string } | { call: Call } | { result: string; id?: string } | { signed: string };

export interface AskedTurn {
  role: string;
  text: string;
  images: string[];
  calls: Call[];
  results: Array<{ result: string; id?: string }>;
  signed: string[];
}

/** What a request asked for, whatever the API. */
export interface Asked {
  system: string;
  turns: AskedTurn[];
  schema?: JsonSchema;
  tools?: Array<{ name: string; schema: JsonSchema }>;
  maxOutputTokens?: number;
  /** Whether the system prompt is marked for the cache. */
  cached?: boolean;
}

export type Stop = 'end' | 'length' | 'refusal';

export interface Rejection {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

/** One vendor's API. Every answer is for 100 tokens in, 60 of them cached where the API tells, and 20 out. */
export interface Api {
  path: RegExp;
  keyOf(headers: IncomingHttpHeaders): unknown;
  /** Parses a body as strictly as the API does. */
  request: z.ZodType<Asked>;
  schemaProblems(schema: JsonSchema, body: Record<string, never>): string[];
  answer(text: string, stop: Stop): unknown;
  /** A reply that thinks and then makes these calls. `seal` is what its reasoning is signed with. */
  call(calls: Array<Required<Call>>, seal: string): unknown;
  /** Reasoning is taken back only after the very prompt that it was written for. */
  bindsReasoning?: boolean;
  error(status: number, message: string): unknown;
  cache: { cachedInputTokens?: number; cacheWriteTokens?: number };
  spentQuota: Rejection;
  refusedSchema: Rejection;
  overflow: Rejection;
  badKey?: (message: string) => Rejection;
  neverRefuses?: boolean;
}

export type Turn = Rejection | { text: string; stop?: Stop } | { calls: Call[] } | 'hang' | 'drop';

export const bearerOf = (headers: IncomingHttpHeaders) => headers.authorization?.replace(/^Bearer /, '');
export const aSchema = z.record(z.string(), z.unknown());
export const aText = z.string().refine((text) => text.trim() && !/\p{Cs}/u.test(text), 'blank or malformed text');

/** Serves `api` on loopback. A valid request gets the next of `script`, and after that a sample of its schema. */
export async function serveApi(api: Api, ...script: Array<Turn | ((asked: Asked) => Turn)>) {
  const seen: Array<Asked & { body: Record<string, unknown>; headers: IncomingHttpHeaders; url: string }> = [];
  const rejected: string[] = [];
  let hungUp = 0;
  const { url, requests } = await serve({
    '*'({ url = '', headers, body: raw }, response) {
      const send = ({ status, body, headers }: Rejection) =>
        void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
      const reject = (status: number, message: string) => {
        rejected.push(message);
        send((status === 401 && api.badKey?.(message)) || { status, body: api.error(status, message) });
      };
      if (!api.path.test(url.replace(/\?.*/, ''))) return reject(404, `No route ${url}`);
      if (api.keyOf(headers) !== KEY) return reject(401, `Incorrect API key provided: ${api.keyOf(headers)}`);
      const body = JSON.parse(raw);
      const { data: asked, error } = api.request.safeParse(body);
      if (error) return reject(400, z.prettifyError(error));
      const problems = asked.schema ? api.schemaProblems(asked.schema, body) : [];
      if (problems.length) return reject(400, `Invalid schema: ${problems.join('; ')}`);
      const fault = conversationFault(asked, api);
      if (fault) return reject(400, fault);

      seen.push({ ...asked, body, headers, url });
      const next = script.shift();
      const turn = (typeof next === 'function' ? next(asked) : next) ?? {
        text: asked.schema ? JSON.stringify(sample(asked.schema, seen.length)) : 'Hello.',
      };
      if (turn === 'hang') return void response.on('close', () => hungUp++);
      if (turn === 'drop') return void response.destroy();
      if ('calls' in turn) {
        const calls = turn.calls.map((call, index) => ({ id: `call_${seen.length}_${index}`, ...call }));
        return send({ status: 200, body: api.call(calls, sealOf(asked, asked.turns.length)) });
      }
      send('status' in turn ? turn : { status: 200, body: api.answer(turn.text, turn.stop ?? 'end') });
    },
  });
  return { url, requests, seen, rejected, hungUp: () => hungUp };
}

/** Stands for everything before the turn at `index`. */
function sealOf({ system, tools, turns }: Asked, index: number): string {
  return createHash('sha256')
    .update(JSON.stringify([system, tools, turns.slice(0, index)]))
    .digest('base64');
}

function conversationFault(asked: Asked, api: Api): string | undefined {
  for (const [index, { calls, signed }] of asked.turns.entries()) {
    const results = asked.turns[index + 1]?.results ?? [];
    if (calls.length !== results.length || calls.some(({ id }, at) => id !== results[at]?.id))
      return `The calls of turn ${index} do not each have their result in the next.`;
    if (api.bindsReasoning && signed.some((seal) => seal !== sealOf(asked, index)))
      return `Invalid signature in turn ${index}. The block is bound to a different conversation.`;
  }
  return undefined;
}

export function turnOf(role: string, parts: Part[]): AskedTurn {
  const objects = parts.filter((part) => typeof part === 'object');
  return {
    role,
    text: parts.filter((part) => typeof part === 'string').join('\n\n'),
    images: objects.flatMap((part) => ('image' in part ? part.image : [])),
    calls: objects.flatMap((part) => ('call' in part ? part.call : [])),
    results: objects.filter((part) => 'result' in part),
    signed: objects.flatMap((part) => ('signed' in part ? part.signed : [])),
  };
}

/** Turns from the messages of an API that spreads one turn over several. */
export function turnsOf(messages: Array<{ role: string; parts: Part[] }>): AskedTurn[] {
  const merged: typeof messages = [];
  for (const { role, parts } of messages) {
    const last = merged.at(-1);
    if (last?.role === role) last.parts.push(...parts);
    else merged.push({ role, parts: [...parts] });
  }
  return merged.map(({ role, parts }) => turnOf(role, parts));
}

export const aToolName = z.string().regex(/^[\w-]{1,64}$/);
export const toolInput = z.looseObject({ type: z.literal('object') });
export const jsonArguments = z.string().transform((json): unknown => JSON.parse(json));

/** A tool as chat completions and Ollama take one. */
export const functionTool = z
  .strictObject({
    type: z.literal('function'),
    function: z.strictObject({
      name: aToolName,
      description: z.string(),
      parameters: toolInput,
      strict: z.literal(false).optional(),
    }),
  })
  .transform(({ function: { name, parameters } }) => ({ name, schema: parameters }));

/** Takes the system prompt out of a list of turns. */
export function splitSystem(turns: Asked['turns']): Pick<Asked, 'system' | 'turns'> {
  const [first, ...rest] = turns;
  return first && /system|developer/.test(first.role) ? { system: first.text, turns: rest } : { system: '', turns };
}
