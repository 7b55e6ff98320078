// Finds the MiniWoB++ pages, which are not ours to ship.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { ConfigError, messageOf } from '../../core/errors.ts';

const VERSION = '1.1.0';
const PIP_ARGUMENTS = ['install', '--no-deps', '--only-binary', ':all:', '--no-compile', `miniwob==${VERSION}`];

/** The folder that holds `core` and `miniwob`: within `given`, or else in the cache, where pip puts it on first use. */
export async function findPages(given?: string): Promise<string> {
  const folder =
    given ?? path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'tabwright', `miniwob-${VERSION}`);
  if (!given && !existsSync(folder)) await install(folder);
  const found = ['.', 'html', 'miniwob/html']
    .map((inner) => path.resolve(folder, inner))
    .find((candidate) => existsSync(path.join(candidate, 'core', 'core.js')));
  if (found) return found;
  const fix = given ? 'Name the "html" folder of the miniwob package' : 'Delete that folder to fetch them again';
  throw new ConfigError(`There are no MiniWoB++ pages in ${folder}. ${fix}.`);
}

async function install(folder: string): Promise<void> {
  await mkdir(path.dirname(folder), { recursive: true });
  const partial = await mkdtemp(`${folder}-`);
  try {
    const python = process.platform === 'win32' ? 'py' : 'python3';
    await promisify(execFile)(python, ['-m', 'pip', ...PIP_ARGUMENTS, '--target', partial]);
    await rename(partial, folder);
  } catch (cause) {
    // Another process may have got there first.
    if (existsSync(folder)) return;
    throw new ConfigError(
      `pip could not fetch the MiniWoB++ pages (${messageOf(cause).trim().split('\n').at(-1)}). Run "pip install --no-deps --target DIR miniwob==${VERSION}" yourself, and pass DIR as miniwobDir.`,
      { cause },
    );
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}
