import { execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, readFile, realpath, symlink } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { type BrowserOptions, Session } from 'tabwright';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { executablePath, OFFLINE_ARGS } from '../support/browser.ts';
import { buildProgram } from '../support/program.ts';
import { program, scratch } from './fixtures.ts';

const isRoot = process.getuid?.() === 0;
const UNPRIVILEGED = isRoot ? { uid: 65_534, gid: 65_534 } : {};

/** Starts a process that owns a browser. */
async function startOwner(options: (folder: string) => BrowserOptions, user: SpawnOptions = {}) {
  const folder = await scratch();
  const outfile = path.join(folder, 'owner.mjs');
  await chmod(folder, 0o777);
  await symlink(await realpath('node_modules'), path.join(folder, 'node_modules'));
  await buildProgram('test/browser/browser-owner.ts', outfile);
  const child = spawn(
    process.execPath,
    [outfile, JSON.stringify({ executablePath, args: OFFLINE_ARGS, ...options(folder) })],
    {
      ...user,
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, TMPDIR: folder },
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  const processes: Array<{ type: string; id: number }> = JSON.parse(line);
  const survivors = async () => {
    const states = await Promise.all(processes.map(({ id }) => statusOf(id)));
    return processes.filter((_, at) => /^State:\s+[^ZX\s]/m.test(states[at]));
  };
  onTestFinished(async () => {
    child.kill('SIGKILL');
    for (const { id } of await survivors())
      await Promise.resolve()
        .then(() => process.kill(id, 'SIGKILL'))
        .catch(() => {});
  });
  return { child, processes, survivors };
}

const statusOf = (id: number) => readFile(`/proc/${id}/status`, 'utf8').catch(() => '');

/** Whether an ordinary user can read the project and the browser, and make the namespaces that the sandbox needs. */
function canSandbox() {
  try {
    const readable = [path.resolve('node_modules/zod'), process.execPath, executablePath].flatMap((file) => [
      '-a',
      '-r',
      file,
    ]);
    execFileSync('test', readable.slice(1), UNPRIVILEGED);
    execFileSync('unshare', ['--user', '--map-root-user', '--pid', '--net', '--fork', 'true'], {
      ...UNPRIVILEGED,
      stdio: 'ignore',
    });
    return true;
  } catch {
    return false;
  }
}

describe.runIf(process.platform === 'linux')('the browser process', () => {
  it.each([
    ['a browser', () => ({})],
    ['a persistent profile', (folder: string) => ({ userDataDir: path.join(folder, 'profile') })],
  ])('ends when the process that owns %s is killed', async (_, options) => {
    const { child, survivors } = await startOwner(options);
    expect((await survivors()).map(({ type }) => type)).toEqual(expect.arrayContaining(['browser', 'renderer']));
    child.kill('SIGKILL');
    await expect.poll(survivors, { timeout: 40_000 }).toEqual([]);
  });

  it.runIf(canSandbox())('keeps pages in the sandbox for an ordinary user', async () => {
    const { processes } = await startOwner(() => ({}), UNPRIVILEGED);
    const depthOf = async (wanted: string) => {
      const status = await statusOf(processes.find(({ type }) => type === wanted)?.id ?? 0);
      return /^NSpid:\s+(.*)/m.exec(status)?.[1].split(/\s+/).length ?? 0;
    };
    // A sandboxed page lives in a process namespace of its own.
    expect(await depthOf('renderer')).toBeGreaterThan(await depthOf('browser'));
  });

  it('goes without the sandbox, and says so once, where that cannot start; unless it was insisted on', async () => {
    const folder = await scratch();
    const refusing = await program(
      path.join(folder, 'chromium'),
      `case "$*" in *--no-sandbox*) exec "${executablePath}" "$@";; esac
      echo refused >> "${folder}/attempts"; echo 'FATAL: No usable sandbox!' >&2; exit 1`,
    );
    vi.spyOn(process as { getuid(): number }, 'getuid').mockReturnValue(1_000);
    const warn = vi.spyOn(process, 'emitWarning').mockReturnValue();
    onTestFinished(() => void vi.restoreAllMocks());
    const options = { executablePath: refusing, args: OFFLINE_ARGS };

    for (let launches = 0; launches < 2; launches++) await (await Session.launch(options)).close();
    expect(await readFile(path.join(folder, 'attempts'), 'utf8')).toBe('refused\n');
    expect(warn.mock.calls.map(([text]) => text)).toEqual([expect.stringContaining('runs without')]);
    await expect(Session.launch({ ...options, chromiumSandbox: true })).rejects.toThrow('Its sandbox cannot run here');
  });
});
