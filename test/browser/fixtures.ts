import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Action, Executor, Session } from 'tabwright';
import { expect, onTestFinished } from 'vitest';
import { serve } from '../support/server.ts';

/** A folder for the length of the current test. */
export async function scratch() {
  const folder = await mkdtemp(path.join(tmpdir(), 'tabwright-test-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export async function program(file: string, script = '') {
  await writeFile(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return file;
}

/** Opens a session for the length of the current test, and performs actions in it that must succeed. */
export async function visit(source: ConstructorParameters<typeof Session>[0], url: string, ...actions: Action[]) {
  const session = new Session(source);
  onTestFinished(() => session.close().catch(() => {}));
  const executor = new Executor(session);
  for (const action of [{ command: 'navigate', url }, ...actions]) {
    const result = await executor.execute(action);
    expect(result.ok, result.message).toBe(true);
  }
  return session;
}

/** `/login?NAME` logs in with a session cookie and local storage; `/` says who the server and the page think it is. */
export function loginSite() {
  return serve({
    '/login': ({ url = '' }, response) => {
      const name = url.split('?')[1];
      response.setHeader('set-cookie', `user=${name}; HttpOnly`);
      return `<script>localStorage.user = '${name}'</script>Welcome`;
    },
    '/': ({ headers }) =>
      `${headers.cookie ?? 'no cookie'}, <script>document.write(localStorage.user ?? 'no storage')</script>`,
  });
}

export const shownIn = (session: Session) => session.page.innerText('body');
