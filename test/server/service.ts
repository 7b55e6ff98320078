import type { ServerOptions } from 'tabwright/server';
import { startServer } from 'tabwright/server';
import { type ScriptedReply, scriptedModel } from 'tabwright/testing';
import { expect, onTestFinished } from 'vitest';
import { sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';

export const FINISH = { command: 'finish', status: 'succeeded', message: 'Ordered.' };
export const NAME = { command: 'type', target: 'Name', text: 'Ada' };
export const ASK = { command: 'ask_user', question: 'Whose name?' };
export const PAY = { command: 'click', target: 'Pay' };

/** Each call costs a cent. */
export function modelThat(...replies: Array<ScriptedReply | (() => Promise<ScriptedReply>)>) {
  const priced = (reply: ScriptedReply) =>
    reply instanceof Error
      ? reply
      : { text: JSON.stringify({ actions: [reply].flat() }), usage: { inputTokens: 900, outputTokens: 100 } };
  return scriptedModel(
    replies.map((reply) => async () => priced(typeof reply === 'function' ? await reply() : reply)),
    { price: { inputPerMillion: 10, outputPerMillion: 10 } },
  );
}

/** A reply that a model holds back until it is given. */
export function heldReply() {
  let give!: (reply: ScriptedReply) => void;
  let onAsked!: () => void;
  const held = new Promise<ScriptedReply>((resolve) => {
    give = resolve;
  });
  const asked = new Promise<void>((resolve) => {
    onAsked = resolve;
  });
  const reply = () => {
    onAsked();
    return held;
  };
  return { reply, asked, give };
}

export async function shop() {
  const state = { title: 'Checkout', thanks: 'Thank you', isBroken: false };
  const orders: string[] = [];
  const style = '<style>body { font: 20px sans-serif; margin: 3rem } input, button { font: inherit }</style>';
  const site = await serve({
    '/': () => `<title>${state.title.replaceAll('<', '&lt;')}</title>${style}<h1>Checkout</h1>
      <form method="post" action="/order"><p>One walnut desk lamp<p><label>Name <input name="name" id="name"></label>
      <p><button>Pay</button></form>`,
    '/order': ({ body }, response) => {
      const apology = `${style}<h1>Something went wrong</h1><script>console.error('No card reader')</script>`;
      if (state.isBroken) return void response.writeHead(500, { 'content-type': 'text/html' }).end(apology);
      orders.push(new URLSearchParams(body).get('name') ?? '');
      return `<title>Receipt</title>${style}<h1>${state.thanks}</h1>`;
    },
  });
  return { ...site, state, orders };
}

/** A service on a free port, and a client for it. */
export async function service(options: ServerOptions = {}) {
  const server = await startServer({ port: 0, shutdownMs: 0, browser: await sharedBrowser(), ...options });
  onTestFinished(() => server.close());
  const send = (path: string, init: RequestInit = {}) =>
    fetch(server.url + path, { ...init, headers: { authorization: `Bearer ${server.token}`, ...init.headers } });
  const call = async (path: string, init: RequestInit) => {
    const response = await send(path, init);
    return { status: response.status, body: await response.json() };
  };
  const get = async (path: string) => (await call(path, {})).body;
  const post = (path: string, body: object = {}) => call(path, { method: 'POST', body: JSON.stringify(body) });
  const approval = async () => {
    await expect.poll(async () => (await get('/api/chat/status')).approvals).toHaveLength(1);
    return (await get('/api/chat/status')).approvals[0];
  };
  /** The same service, started again on the same port. */
  const restart = async (changes: ServerOptions = {}) => {
    await server.close();
    return service({ ...options, port: Number(new URL(server.url).port), token: server.token, ...changes });
  };
  return { ...server, restart, send, get, post, approval };
}

/** Reads server-sent events, up to the first of a type. */
export async function eventsUntil(response: Response, type: string) {
  let text = '';
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (text.includes(`event: ${type}\n`) && text.endsWith('\n\n')) break;
  }
  return [...text.matchAll(/data: ([^\n]+)/g)].map(([, json = '']) => JSON.parse(json));
}
