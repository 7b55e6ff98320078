import { z } from 'zod';
import type { JsonSchema } from '../../core/model.ts';
import type { Route } from './route.ts';
import { failure } from './schemas.ts';

const REFUSED =
  '400 bad input, 401 no token, 403 forbidden, 404 unknown, 409 not now, 413 too large, 422 tried and failed, 429 too many runs, 503 no model or browser';

/** The OpenAPI 3.1 document of these routes. */
export function describeApi(routes: Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = route.path.replace(':id', '{id}');
    paths[path] = { ...paths[path], [route.method]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Tabwright', version: '1', description: 'Operate and test web applications by conversation.' },
    // Relative to this document, so that it holds wherever the service is mounted.
    servers: [{ url: '.' }],
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Refused: { description: REFUSED, content: json(z.looseObject({ error: failure }), 'output') } },
    },
    paths,
  };
}

function operationOf({ method, path, summary, input, reply, accepted }: Route): object {
  const query = Object.entries(method === 'post' ? {} : (input?.shape ?? {}));
  const content = typeof reply === 'string' ? { [reply]: { schema: { type: 'string' } } } : json(reply, 'output');
  return {
    operationId: method + path.replace(/^\/api/, '').replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase()),
    summary,
    ...(!path.startsWith('/api/') && { security: [] }),
    parameters: [
      ...(path.includes(':id') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : []),
      ...query.map(([name, schema]) => ({ name, in: 'query', schema: schemaOf(schema, 'input') })),
    ],
    ...(method === 'post' &&
      input && { requestBody: { required: !input.safeParse({}).success, content: json(input, 'input') } }),
    responses: {
      200: { description: 'Done', content },
      ...(accepted && { 202: { description: accepted, content: json(z.object({ runId: z.string() }), 'output') } }),
      default: { $ref: '#/components/responses/Refused' },
    },
  };
}

function json(schema: z.ZodType, io: 'input' | 'output'): object {
  return { 'application/json': { schema: schemaOf(schema, io) } };
}

function schemaOf(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    // Later releases may add to a reply.
    override({ jsonSchema }) {
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return rest;
}
