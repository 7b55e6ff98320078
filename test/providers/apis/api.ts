import type { IncomingHttpHeaders } from 'node:http';
import type { JsonSchema } from 'tabwright';
import { z } from 'zod';
import { serve } from '../../support/server.ts';
import { sample } from './sample.ts';

export const KEY = 'private0key0of0the0tests';

/** What a request asked for, whatever the API. */
export interface Asked {
  system: string;
  turns: Array<{ role: string; text: string; images: string[] }>;
  schema?: JsonSchema;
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
  error(status: number, message: string): unknown;
  cache: { cachedInputTokens?: number; cacheWriteTokens?: number };
  spentQuota: Rejection;
  refusedSchema: Rejection;
  badKey?: (message: string) => Rejection;
  neverRefuses?: boolean;
}

export type Turn = Rejection | { text: string; stop?: Stop } | 'hang' | 'drop';

export const bearerOf = (headers: IncomingHttpHeaders) => headers.authorization?.replace(/^Bearer /, '');
export const aSchema = z.record(z.string(), z.unknown());
export const aText = z.string().refine((text) => text.trim() && !/\p{Cs}/u.test(text), 'blank or malformed text');

/** Serves `api` on loopback. A valid request gets the next of `script`, and after that a sample of its schema. */
export async function serveApi(api: Api, ...script: Turn[]) {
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

      seen.push({ ...asked, body, headers, url });
      const turn = script.shift() ?? {
        text: asked.schema ? JSON.stringify(sample(asked.schema, seen.length)) : 'Hello.',
      };
      if (turn === 'hang') return void response.on('close', () => hungUp++);
      if (turn === 'drop') return void response.destroy();
      send('status' in turn ? turn : { status: 200, body: api.answer(turn.text, turn.stop ?? 'end') });
    },
  });
  return { url, requests, seen, rejected, hungUp: () => hungUp };
}

/** One turn, from parts that are text or `{ image }`. */
export function turnOf(role: string, parts: Array<string | { image: string }>): Asked['turns'][number] {
  return {
    role,
    text: parts.filter((part) => typeof part === 'string').join('\n\n'),
    images: parts.flatMap((part) => (typeof part === 'string' ? [] : [part.image])),
  };
}

/** Takes the system prompt out of a list of turns. */
export function splitSystem(turns: Asked['turns']): Pick<Asked, 'system' | 'turns'> {
  const [first, ...rest] = turns;
  return first && /system|developer/.test(first.role) ? { system: first.text, turns: rest } : { system: '', turns };
}
