import type { JsonSchema, ModelReply, ModelRequest } from '../core/model.ts';
import { hasPhrase } from '../core/text.ts';
import { callsFor } from './provider-error.ts';
import type { Dialect } from './schema/dialects.ts';
import { walk } from './schema/limits.ts';
import { rewrite } from './schema/rewrite.ts';
import type { RewrittenSchema } from './schema/shapes.ts';

export type SendRequest = (request: ModelRequest) => Promise<ModelReply>;

const REFUSALS_REMEMBERED = 100;

/**
 * Lets `send` take any schema. The API gets it in its own dialect, and the reply is mapped back. A schema that the dialect
 * cannot express, or that the API refuses, goes in the prompt, as every schema does when there is no dialect.
 */
export function withStructuredOutput(send: SendRequest, dialect: Dialect | undefined): SendRequest {
  const refused = new Set<string>();
  return async (request) => {
    const { schema, system } = request;
    if (!schema) return send(request);
    const byPrompt = (): Promise<ModelReply> =>
      send({ ...request, system: showing(schema, system), schema: undefined });
    const key = JSON.stringify(schema);
    const shape = dialect && !refused.has(key) ? rewrite(schema, dialect) : undefined;
    if (!shape) return byPrompt();

    try {
      // A model that was trained on a step's prompt must get that prompt and no more.
      const show = dialect?.unseen && !('ids' in request) && !explains(system, schema, shape.schema);
      const reply = await send({
        ...request,
        system: show ? showing(shape.schema, system) : system,
        schema: shape.schema,
      });
      return { ...reply, text: restoreText(reply.text, shape) };
    } catch (error) {
      if (!callsFor(error, 'simplify')) throw error;
      // APIs word this in many ways, or not at all. The schema is the cause if the request passes without it.
      const reply = await byPrompt();
      if (refused.size >= REFUSALS_REMEMBERED) refused.clear();
      refused.add(key);
      return reply;
    }
  };
}

/** Lets `send` take tools with any schema, for an API that reads only its dialect even where it enforces nothing. */
export function withToolSchemas(send: SendRequest, dialect: Dialect | undefined): SendRequest {
  return async (request) => {
    if (!request.tools || !dialect) return send(request);
    const shapes = new Map(request.tools.map(({ name, schema }) => [name, rewrite(schema, dialect)]));
    const tools = request.tools.map((tool) => ({ ...tool, schema: shapes.get(tool.name)?.schema ?? tool.schema }));
    const reply = await send({ ...request, tools });
    const calls = reply.calls?.map((call) => ({
      ...call,
      input: shapes.get(call.name)?.restore(call.input) ?? call.input,
    }));
    return { ...reply, ...(calls && { calls }) };
  };
}

function showing(schema: JsonSchema, system: string): string {
  return `${system}\n\nReply with JSON only, which fits this JSON Schema:\n${JSON.stringify(schema)}`.trimStart();
}

/** A prompt that names every field and has every description, as the one for a step does, needs no schema as well. */
function explains(system: string, original: JsonSchema, sent: JsonSchema): boolean {
  const names = [...walk(sent)].flatMap(({ node }) => Object.keys(node.properties ?? {}));
  const descriptions = [...walk(original)].flatMap(({ node }) => (node.description ? [String(node.description)] : []));
  return (
    system.includes('JSON') && names.length > 0 && [...names, ...descriptions].every((term) => hasPhrase(system, term))
  );
}

/** A host may ignore the schema and write a fence or prose around the object. What is not JSON stays as it is. */
function restoreText(text: string, shape: RewrittenSchema): string {
  const [start, end] = [text.indexOf('{'), text.lastIndexOf('}') + 1];
  try {
    const value: unknown = JSON.parse(text.slice(start, end));
    const restored = JSON.stringify(shape.restore(value));
    return restored === JSON.stringify(value) ? text : text.slice(0, start) + restored + text.slice(end);
  } catch {
    return text;
  }
}
