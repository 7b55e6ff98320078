// A toolbox as an MCP server, whatever carries its messages. Import this lazily.
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  inputRequired,
  inputResponse,
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from '@modelcontextprotocol/server';
import { ignore } from '../../core/deadline.ts';
import type { JsonSchema } from '../../core/model.ts';
import { ElicitingCalls, type Round } from './elicitation.ts';
import type { Toolbox, ToolResult } from './toolbox.ts';
import { packageVersion } from './version.ts';

const INSTRUCTIONS =
  'These tools operate a real browser. Start with navigate. Each tool waits for the page to settle and returns it, so there is no need to observe after one.';
const PROGRESS_MS = 1_000;
/** A script asks once for each of its actions, and the SDK would give up after eight. */
const MOST_QUESTIONS = 1_000;

/** Each connection or request needs a server of its own. They share the browser. */
export function serverFactory(toolbox: Toolbox): () => McpServer {
  const calls = new ElicitingCalls(toolbox);
  return () => {
    const server = new McpServer(
      { name: 'tabwright', version: packageVersion() },
      { instructions: INSTRUCTIONS, inputRequired: { maxRounds: MOST_QUESTIONS } },
    );
    for (const { name, description, inputSchema, annotations } of toolbox.tools)
      server.registerTool(
        name,
        { description, inputSchema: advertising(inputSchema), annotations },
        async (fields, context) => {
          const outcome = await withProgress(context, name, calls.round(name, fields, roundOf(server, context)));
          if ('ok' in outcome) return contentOf(outcome);
          const requestedSchema = { type: 'object' as const, properties: {} };
          const approval = inputRequired.elicit({ message: outcome.message, requestedSchema });
          return inputRequired({ inputRequests: { approval }, requestState: outcome.id });
        },
      );
    return server;
  };
}

/** Shows `schema` and lets anything through. It names no dialect and closes no object, which would take a quarter of the tokens. */
function advertising(schema: JsonSchema): StandardSchemaWithJSON<object> {
  const json = JSON.stringify(schema, (key, value) => (key === 'additionalProperties' && !value ? undefined : value));
  const show = (): JsonSchema => JSON.parse(json);
  const validate = (value: unknown): { value: object } => ({ value: Object(value) });
  return { '~standard': { version: 1, vendor: 'tabwright', validate, jsonSchema: { input: show, output: show } } };
}

function roundOf({ server }: McpServer, { mcpReq }: ServerContext): Round {
  // Since 2026-07-28 a client says what it can do with each request, and before that once.
  const declared: ClientCapabilities | undefined = Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY];
  const { elicitation } = declared ?? server.getClientCapabilities() ?? {};
  const id = mcpReq.requestState<string>();
  const response = inputResponse(mcpReq.inputResponses, 'approval');
  return {
    signal: mcpReq.signal,
    canAsk: elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined),
    ...(id && { answer: { id, isAllowed: response.kind === 'elicit' && response.action === 'accept' } }),
  };
}

/** A client gives up on a silent call after a minute, and a script may take five. */
async function withProgress<T>({ mcpReq }: ServerContext, name: string, work: Promise<T>): Promise<T> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    const params = { progressToken, progress: ++progress, message: `${name} has been at work for ${progress} s` };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(ignore);
  }, PROGRESS_MS);
  return work.finally(() => clearInterval(timer));
}

function contentOf({ ok, text, screenshot, image = screenshot }: ToolResult): CallToolResult {
  const images = image ? [{ type: 'image' as const, data: image.data, mimeType: image.mediaType }] : [];
  return { content: [{ type: 'text', text }, ...images], isError: !ok };
}
