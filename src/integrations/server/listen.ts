import { z } from 'zod';
import { checkOptions } from '../../core/options.ts';
import { addressShape, DEFAULT_HOST, listen, nameOfHost } from '../../http/listen.ts';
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

/** Starts the HTTP service and its page. It prints nothing, and handles no signal. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  checkOptions('startServer', z.looseObject(addressShape), options);
  const { port = 4177, host = DEFAULT_HOST, ...rest } = options;
  const settings = settingsFrom('startServer', rest);
  const service = serviceFor({ ...settings, allowedHosts: [...settings.allowedHosts, nameOfHost(host)] });
  const { url, close } = await listen(service, port, host);
  const { token } = service;
  return { url, token, pageUrl: `${url}/#token=${encodeURIComponent(token)}`, close, [Symbol.asyncDispose]: close };
}
