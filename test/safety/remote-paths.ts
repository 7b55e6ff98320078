// The ways in from another program. Each is spoken to in its own protocol.
import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import type { Action, ActionResult } from 'tabwright';
import { serveMcp } from 'tabwright/mcp';
import { startServer } from 'tabwright/server';
import { scriptedModel } from 'tabwright/testing';
import { expect, vi } from 'vitest';
import { sharedBrowser } from '../support/browser.ts';
import { FINISH, listening, type Path } from './paths.ts';
import { closing } from './sites.ts';

// This process's standard streams belong to the test runner, so the server is handed another pipe.
const pipe = vi.hoisted(() => ({ transport: undefined as InMemoryTransport | undefined }));
vi.mock('@modelcontextprotocol/server/stdio', async (original) => {
  const { serveStdio } = await original<typeof import('@modelcontextprotocol/server/stdio')>();
  return { serveStdio: (factory) => serveStdio(factory, pipe) };
});

export const overMcp: Path = async (page, { url, actions, guards }) => {
  const { events, heard } = listening();
  const [near, far] = InMemoryTransport.createLinkedPair();
  pipe.transport = far;
  await page.goto(url);
  closing(await serveMcp({ ...guards, page, events }));
  const client = closing(new Client({ name: 'test', version: '1' }));
  await client.connect(near);
  const seen: unknown[] = [heard, await client.listTools()];
  let last!: ActionResult;
  events.on('action', ({ result }) => {
    last = result;
  });
  for (const { command, ...fields } of actions) {
    const reply = await client.callTool({ name: command, arguments: fields });
    seen.push(reply);
    expect(reply.isError).toBe(!last.ok);
    if (reply.isError) break;
  }
  return { page, last, seen };
};

export const overHttp: Path = async (_, { url, actions, guards, variables }) => {
  const { events, heard } = listening();
  const browser = await sharedBrowser();
  const model = scriptedModel([actions, FINISH]);
  const server = closing(await startServer({ ...guards, port: 0, shutdownMs: 0, browser, model, events }));
  const post = async (route: string, body: object) => {
    const headers = { authorization: `Bearer ${server.token}` };
    return (await fetch(`${server.url}/api/${route}`, { method: 'POST', headers, body: JSON.stringify(body) })).json();
  };
  await post('chat/initialize', {});
  const [page] = browser.contexts().at(-1)?.pages() ?? [];
  await page.goto(url);

  // Each reply holds the page, so there is no route to read it. Uploads and variables are reached through the chat.
  const calls = actions.filter(({ command }) => command !== 'read');
  const hasRoute = ({ command }: Action) => /^(navigate|click|type)$/.test(command);
  if (variables || !calls.every(hasRoute)) {
    const reply = await post('chat', { message: 'Do the errand', variables });
    const results = heard.flatMap((event) =>
      event.type === 'action' && event.action.command !== 'finish' ? event.result : [],
    );
    return { page, last: results.at(-1) as ActionResult, seen: [reply, heard, model.requests] };
  }
  const replies: ActionResult[] = [];
  for (const { command, ...fields } of calls)
    if (replies.at(-1)?.ok !== false) replies.push(await post(`browser/${command}`, fields));
  return { page, last: replies.at(-1) as ActionResult, seen: [replies, heard] };
};
