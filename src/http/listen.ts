import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { z } from 'zod';
import { within } from '../core/deadline.ts';
import { ConfigError, codeOf, messageOf } from '../core/errors.ts';

/** What answers requests. */
export interface HttpHandler {
  fetch(request: Request): Response | Promise<Response>;
  close(): Promise<void>;
}

export const addressShape = {
  port: z.int().min(0).max(65_535).optional(),
  host: z.string().min(1).optional(),
};

export const DEFAULT_HOST = '127.0.0.1';
const EVERYWHERE: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '[::1]' };
const LAST_REPLIES_MS = 2_000;

/** The name in a URL that reaches a server which listens on `host`. */
export function nameOfHost(host: string): string {
  return EVERYWHERE[host] ?? (isIPv6(host) ? `[${host}]` : host.toLowerCase());
}

/** Serves `handler`, and closes it with the server, or at once if the address cannot be had. */
export async function listen(
  handler: HttpHandler,
  port: number,
  host: string,
): Promise<{ url: string; close(): Promise<void> }> {
  const name = nameOfHost(host);
  // By default the adapter replaces the process's own `Request` and `Response`.
  const server = createServer(getRequestListener(handler.fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    await handler.close();
    const isTaken = codeOf(cause) === 'EADDRINUSE';
    const problem = isTaken ? 'the port is in use. Choose another, or 0 for any' : messageOf(cause);
    throw new ConfigError(`Cannot listen on ${name}:${port}: ${problem}.`, { cause });
  }

  const shutDown = async (): Promise<void> => {
    const closed = once(server.close(), 'close');
    try {
      await handler.close();
    } finally {
      // A connection that is kept alive falls idle once its last reply has gone.
      const sweeping = setInterval(() => server.closeIdleConnections(), 20);
      await within(LAST_REPLIES_MS, closed);
      clearInterval(sweeping);
      server.closeAllConnections();
    }
  };
  let closing: Promise<void> | undefined;
  return { url: `http://${name}:${(server.address() as AddressInfo).port}`, close: () => (closing ??= shutDown()) };
}
