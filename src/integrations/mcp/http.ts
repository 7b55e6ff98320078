// Streamable HTTP, behind the guards of the service. Import this lazily.
import { randomUUID } from 'node:crypto';
import {
  createMcpHandler,
  isLegacyRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport as Transport,
} from '@modelcontextprotocol/server';
import { Hono } from 'hono';
import { z } from 'zod';
import { checkOptions } from '../../core/options.ts';
import {
  type AccessOptions,
  accessFrom,
  accessShape,
  checkHost,
  checkOrigin,
  checkToken,
} from '../../http/access-control.ts';
import { errorResponse, HttpError } from '../../http/http-error.ts';
import { addressShape, DEFAULT_HOST, listen, nameOfHost } from '../../http/listen.ts';

/** Where to serve MCP over HTTP, and to whom. */
export interface McpHttpOptions extends AccessOptions {
  /** Default 4178; 0 takes any that is free. */
  port?: number;
  /** The address to listen on. Default `127.0.0.1`, which only this machine can reach. */
  host?: string;
}

const MCP_HEADERS = ['mcp-session-id', 'mcp-protocol-version', 'mcp-method', 'mcp-name', 'last-event-id'];
const BODY_LIMIT = { maxRequestBodySize: 1_000_000 };
/** Clients seldom end their sessions, so the one that has been unused for longest makes way. */
const MOST_SESSIONS = 100;

export async function serveHttp(
  newServer: () => McpServer,
  options: McpHttpOptions,
): Promise<{ url: string; token: string; close(): Promise<void> }> {
  checkOptions('serveMcp: http', z.strictObject({ ...addressShape, ...accessShape }), options);
  const { port = 4178, host = DEFAULT_HOST } = options;
  const { token, allowedHosts, corsOrigins } = accessFrom(options);
  const current = createMcpHandler(newServer, { legacy: 'reject', ...BODY_LIMIT });
  const sessions = new Sessions(newServer);

  const app = new Hono({ strict: false })
    .use(checkHost([...allowedHosts, nameOfHost(host)]), checkOrigin(corsOrigins, MCP_HEADERS), checkToken(token))
    .all('/mcp', async ({ req: { raw } }) =>
      (await isLegacyRequest(raw, undefined, BODY_LIMIT)) ? sessions.fetch(raw) : current.fetch(raw),
    )
    .all('*', () => {
      throw new HttpError('not_found', 'MCP is served at /mcp.');
    })
    .onError((error, context) => {
      const { status, body } = errorResponse(error);
      return context.json(body, status);
    });
  const closeAll = async (): Promise<void> => void (await Promise.all([current.close(), sessions.close()]));
  const { url, close } = await listen({ fetch: (request) => app.fetch(request), close: closeAll }, port, host);
  return { url: `${url}/mcp`, token, close };
}

/** Before protocol 2026-07-28, a client can be asked for approval, or cancel a call, only within a session. */
class Sessions {
  /** In the order of their last use. */
  readonly #transports = new Map<string, Transport>();

  constructor(private readonly newServer: () => McpServer) {}

  async fetch(request: Request): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (id === null) return (await this.#open()).handleRequest(request);
    const transport = this.#transports.get(id);
    if (!transport) throw new HttpError('not_found', 'That session has ended. Start a new one.');
    this.#transports.delete(id);
    this.#transports.set(id, transport);
    return transport.handleRequest(request);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#transports.keys()].map((id) => this.#end(id)));
  }

  async #open(): Promise<Transport> {
    const transport: Transport = new Transport({
      ...BODY_LIMIT,
      sessionIdGenerator: randomUUID,
      onsessioninitialized: async (id) => {
        const [oldest = id] = this.#transports.set(id, transport).keys();
        if (this.#transports.size > MOST_SESSIONS) await this.#end(oldest);
      },
      onsessionclosed: (id) => void this.#transports.delete(id),
    });
    await this.newServer().connect(transport);
    return transport;
  }

  async #end(id: string): Promise<void> {
    const transport = this.#transports.get(id);
    this.#transports.delete(id);
    await transport?.close();
  }
}
