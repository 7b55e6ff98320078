import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Action } from 'tabwright';
import { onTestFinished } from 'vitest';
import { serve } from '../support/server.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** This process's environment, without what would change the command's settings. */
export const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^TABWRIGHT_(?!BROWSER$)|_API_KEY$|^FORCE_COLOR$/.test(name)),
) as Record<string, string>;

/** An empty folder, and the built command to run in it. */
export function workplace(shared: Record<string, string> = {}) {
  const cwd = mkdtempSync(path.join(tmpdir(), 'tabwright-cli-'));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));

  function start(args: string[], { env = {}, input = '' }: { env?: Record<string, string>; input?: string } = {}) {
    const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...ENVIRONMENT, ...shared, ...env } });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stdin.on('error', () => {}).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  return {
    start,
    tabwright: (...given: Parameters<typeof start>) => start(...given).ended,
    at: (file: string) => path.join(cwd, file),
    read: (file: string) => readFileSync(path.join(cwd, file), 'utf8'),
    write: (file: string, content: string | Buffer) => writeFileSync(path.join(cwd, file), content),
  };
}

/** A chat-completions server whose answers are scripted. Each call costs a cent and a half. */
export async function serveModel(decide: (prompt: string) => Action | Action[] | Promise<Action | Action[]>) {
  const { url, requests } = await serve({
    '*': async ({ body }, response) => {
      const { content } = JSON.parse(body).messages.at(-1);
      const prompt = typeof content === 'string' ? content : content.map(({ text }) => text).join('\n');
      const message = { role: 'assistant', content: JSON.stringify({ actions: [await decide(prompt)].flat() }) };
      const usage = { prompt_tokens: 1_000, completion_tokens: 100 };
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ choices: [{ message, finish_reason: 'stop' }], usage }));
    },
  });
  const env = {
    OPENAI_COMPATIBLE_BASE_URL: url,
    TABWRIGHT_MODEL: 'openai-compatible/scripted',
    TABWRIGHT_PRICE: '10,50',
  };
  return { env, requests };
}

export const finish = (message: string, more = {}): Action => ({
  command: 'finish',
  status: 'succeeded',
  message,
  ...more,
});

/** A form that adds a contact. `onAdd` may hold the answer back, or give another. */
export async function serveContacts(onAdd?: (name: string) => unknown) {
  const added: string[] = [];
  const site = await serve({
    '/': `<title>Contacts</title><form method="post" action="/add"><label>Name <input name="name"></label>
      <label>Code <input name="code"></label><button>Add</button></form>`,
    '/add': async ({ body }) => {
      const fields = new URLSearchParams(body);
      added.push(`${fields.get('name')}:${fields.get('code')}`);
      return (await onAdd?.(fields.get('name') ?? '')) ?? '<title>Done</title><h1>The contact was saved</h1>';
    },
  });
  return { ...site, added };
}

export const ADD_GOAL = 'Add {{name}} with the code {{code}}';

export function addContact(prompt: string): Action | Action[] {
  if (prompt.includes('is not allowed here')) return finish('The site refused.', { status: 'failed' });
  if (prompt.includes('The contact was saved')) return finish('Added.');
  return [
    { command: 'type', target: 'Name', text: '{{name}}' },
    { command: 'type', target: 'Code', text: '{{code}}' },
    { command: 'click', target: 'Add' },
  ];
}
