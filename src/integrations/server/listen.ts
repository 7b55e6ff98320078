import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { z } from 'zod';
import { within } from '../../core/deadline.ts';
import { ConfigError, codeOf, messageOf } from '../../core/errors.ts';
import { checkOptions } from '../../core/options.ts';
import { type ServiceOptions, settingsFrom } from './options.ts';
import { serviceFor } from './service.ts';

export interface ServerOptions extends ServiceOptions {
  /** Default 4177; 0 takes any that is free. */
  port?: number;
  /** The address to listen on. Default `127.0.0.1`, which only this machine can reach. */
  host?: string;
}

/** The service, listening. */
export interface Server extends AsyncDisposable {
  /** Such as `http://127.0.0.1:4177`. */
  readonly url: string;
  readonly token: string;
  /** Opens the page for people. It holds the token. */
  readonly pageUrl: string;
  /** Stops listening, lets runs end or stops them, and closes the browsers. */
  close(): Promise<void>;
}

const serverOptions = z.looseObject({
  port: z.int().min(0).max(65_535).optional(),
  host: z.string().min(1).optional(),
});

const EVERYWHERE: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '[::1]' };
const LAST_REPLIES_MS = 2_000;

/** Starts the HTTP service and its page. It prints nothing, and handles no signal. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  checkOptions('startServer', serverOptions, options);
  const { port = 4177, host = '127.0.0.1', ...rest } = options;
  const name = EVERYWHERE[host] ?? (isIPv6(host) ? `[${host}]` : host.toLowerCase());
  const settings = settingsFrom('startServer', rest);
  const service = serviceFor({ ...settings, allowedHosts: [...settings.allowedHosts, name] });
  // By default the adapter replaces the process's own `Request` and `Response`.
  const server = createServer(getRequestListener(service.fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    await service.close();
    const isTaken = codeOf(cause) === 'EADDRINUSE';
    const problem = isTaken ? 'the port is in use. Choose another, or 0 for any' : messageOf(cause);
    throw new ConfigError(`Cannot listen on ${name}:${port}: ${problem}.`, { cause });
  }

  const shutDown = async (): Promise<void> => {
    const closed = once(server.close(), 'close');
    try {
      await service.close();
    } finally {
      // A connection that is kept alive falls idle once its last reply has gone.
      const sweeping = setInterval(() => server.closeIdleConnections(), 20);
      await within(LAST_REPLIES_MS, closed);
      clearInterval(sweeping);
      server.closeAllConnections();
    }
  };
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= shutDown());
  const { token } = service;
  const url = `http://${name}:${(server.address() as AddressInfo).port}`;
  return { url, token, pageUrl: `${url}/#token=${encodeURIComponent(token)}`, close, [Symbol.asyncDispose]: close };
}
