import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

export type Route = string | ((request: IncomingMessage & { body: string }, response: ServerResponse) => unknown);

/**
 * A real server on loopback, for the length of the current test. A route is HTML, or a handler that returns HTML or
 * answers by itself; `*` catches the rest. `?delay=MS` holds any answer back, and `/hang` never answers.
 */
export async function serve(routes: Record<string, Route>) {
  const requests: Array<{ method: string; url: string; body: string }> = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? '/', 'http://127.0.0.1');
    const body = await text(request).catch(() => '');
    if (url.pathname !== '/favicon.ico') requests.push({ method: request.method ?? '', url: request.url ?? '', body });
    if (url.pathname === '/hang') return;
    if (url.searchParams.has('delay')) await delay(Number(url.searchParams.get('delay')));
    const route = routes[url.pathname] ?? routes['*'];
    if (route === undefined) return void response.writeHead(404).end();
    const html = typeof route === 'string' ? route : await route(Object.assign(request, { body }), response);
    if (typeof html === 'string') response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  // The same server under another name is another site to the browser.
  return { url: `http://127.0.0.1:${port}`, otherUrl: `http://localhost:${port}`, port, requests, server };
}
