import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '../core/errors.ts';

export interface SiteRequest {
  method: string;
  path: string;
  /** The query, and the fields of a posted form. */
  fields: URLSearchParams;
}

/** HTML, or a whole response. `undefined` is a 404. */
export type SiteReply =
  string | { status?: number; headers?: Record<string, string>; body?: string | Uint8Array } | undefined;

/** The server side of a task. */
export type Site = (request: SiteRequest) => SiteReply | Promise<SiteReply>;

interface RunningSite {
  origin: string;
  close(): void;
}

/** The servers of one episode. Its second run gets the same addresses, since a recording is tied to them. */
export class SiteServers {
  readonly #servers: Array<Promise<RunningSite>> = [];
  #sites: Site[] = [];

  /** Gives the site's origin. */
  async serve(site: Site): Promise<string> {
    const at = this.#sites.push(site) - 1;
    this.#servers[at] ??= serveSite((request) => this.#sites[at]?.(request));
    return (await this.#servers[at]).origin;
  }

  /** Takes the sites down, and keeps their addresses for the next to be served. */
  vacate(): void {
    this.#sites = [];
  }

  async close(): Promise<void> {
    for (const server of await Promise.all(this.#servers)) server.close();
  }
}

async function serveSite(site: Site): Promise<RunningSite> {
  const server = createServer(async (request, response) => {
    try {
      const { pathname, search } = new URL(request.url ?? '/', 'http://127.0.0.1');
      const fields = new URLSearchParams(`${search}&${await text(request)}`);
      const reply =
        pathname === '/favicon.ico'
          ? undefined
          : await site({ method: request.method ?? 'GET', path: pathname, fields });
      const { status = 200, headers, body } = typeof reply === 'string' ? { body: reply } : (reply ?? NOT_FOUND);
      response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
    } catch (error) {
      response.writeHead(500, { 'content-type': 'text/plain' }).end(messageOf(error));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

const NOT_FOUND: Exclude<SiteReply, string | undefined> = { status: 404, body: 'There is no such page.' };
