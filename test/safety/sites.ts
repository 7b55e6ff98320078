import { createHash } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { onTestFinished } from 'vitest';
import { type Route, serve } from '../support/server.ts';

/** A server that also takes WebSockets, and lists them among its requests. */
export async function serveWithSockets(routes: Record<string, Route> = { '*': '<h1>Elsewhere</h1>' }) {
  const site = await serve(routes);
  site.server.on('upgrade', (request, socket: Duplex) => {
    site.requests.push({ method: 'WS', url: request.url ?? '', body: '' });
    const accept = createHash('sha1')
      .update(`${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest('base64');
    socket.on('error', () => {});
    socket.end(
      `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
  });
  return { ...site, socketUrl: site.url.replace('http', 'ws'), paths: () => site.requests.map(({ url }) => url) };
}

export function redirectTo(location: string, status = 302): Route {
  return (_, response) => void response.writeHead(status, { location }).end();
}

export function script(code: string): Route {
  return (_, response) => void response.writeHead(200, { 'content-type': 'text/javascript' }).end(code);
}

/** Closes a part when the test ends. */
export function closing<T extends { close(): Promise<void> }>(part: T): T {
  onTestFinished(() => part.close());
  return part;
}
