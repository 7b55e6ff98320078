// A route is data, so that what is checked, what is served and what OpenAPI says cannot drift apart.
import type { Context } from 'hono';
import type { z } from 'zod';
import { messageOf } from '../../core/errors.ts';
import { checkOptions } from '../../core/options.ts';
import { HttpError } from '../../http/http-error.ts';
import type { StartedRun } from './active-runs.ts';

export interface Route<Input extends z.ZodObject = z.ZodObject, Reply extends z.ZodType = z.ZodType> {
  method: 'get' | 'post' | 'delete';
  /** It may hold `:id`. */
  path: string;
  summary: string;
  /** The body of a POST; the query of any other. */
  input?: Input;
  /** The shape of a JSON reply, or the media type of another. */
  reply: Reply | string;
  /** What a 202 means here. */
  accepted?: string;
  handle(input: z.output<Input>, id: string): z.output<Reply> | Response | Promise<z.output<Reply> | Response>;
}

export function route<Input extends z.ZodObject, Reply extends z.ZodType = z.ZodNever>(
  definition: Route<Input, Reply>,
): Route {
  return definition;
}

/** The reply to a caller who does not wait for a run's end. */
export async function acceptedRun({ id, opened }: StartedRun<unknown>, wait: false | 'start'): Promise<Response> {
  if (wait) await opened;
  return Response.json({ runId: id }, { status: 202 });
}

export async function handleRequest(route: Route, context: Context, maxBodyBytes: number): Promise<Response> {
  const { req } = context;
  const given = route.method === 'post' ? parse(await readBody(req.raw, maxBodyBytes)) : req.query();
  if (route.input) checkOptions(`${req.method} ${route.path}`, route.input, given);
  const reply = await route.handle(route.input?.parse(given) ?? {}, req.param('id') ?? '');
  return reply instanceof Response ? reply : context.json(reply as object);
}

/** Counts as it reads, since a chunked body declares no length. */
async function readBody({ body, headers }: Request, most: number): Promise<string> {
  const tooLarge = new HttpError('too_large', `The body is over ${most} bytes. Send less, or raise maxBodyBytes.`);
  if (Number(headers.get('content-length')) > most) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = body?.getReader();
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    size += chunk.value.length;
    if (size > most) throw tooLarge;
    chunks.push(chunk.value);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parse(text: string): unknown {
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw new HttpError('invalid', `The body must be JSON (${messageOf(error)}).`);
  }
}
