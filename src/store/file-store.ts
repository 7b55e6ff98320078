import { createHash, randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { ignore, pause } from '../core/deadline.ts';
import { ConfigError, messageOf, TabwrightError } from '../core/errors.ts';
import type { Store } from '../core/store.ts';
import { toStore } from './to-store.ts';

const LONGEST_NAME = 180;
/** A temporary file this old belongs to a process that died while writing it. */
const ABANDONED_MS = 3_600_000;
const RENAME_ATTEMPTS = 10;
/** Not `*`, since the folder may hold the user's own files too. */
const GIT_RULES = `# Tabwright: of this store's files only recordings and tests can be committed. The others may hold cookies.
/*.*.json
/*.partial
!/recording.*.json
!/test.*.json
`;

/** What a file holds whose name is hashed. */
const wrapperSchema = z.object({ key: z.string(), value: z.unknown() });

/**
 * A store in a folder, one JSON file to a record, that only its owner can read. A record is replaced whole or not at
 * all, so several processes can share the folder, and a crash leaves the previous record. Git sees only its recordings
 * and saved tests.
 */
export function fileStore(dir: string | URL): Store {
  if (!(dir instanceof URL) && (typeof dir !== 'string' || !dir.trim()))
    throw new ConfigError("fileStore needs a folder, as in fileStore('.tabwright').");
  const root = path.resolve(dir instanceof URL ? fileURLToPath(dir) : dir);
  const names = async (): Promise<string[]> => (await readdir(root).catch(unlessMissing)) ?? [];
  const fileOf = async (key: string): Promise<string> => {
    const mayBeRenamed = key.startsWith('test/') && !/^test\/[a-z\d-]+$/.test(key);
    const renamed = mayBeRenamed && (await names()).find((name) => renamedTestKey(name) === key);
    return path.join(root, renamed || nameOf(key));
  };
  let swept: Promise<void> | undefined;
  let hidden: Promise<void> | undefined;

  return toStore({
    async get(key: string) {
      const file = await fileOf(key);
      const stored = await read(file);
      // An earlier release left its folders open to Git. One that cannot be written to can still be read.
      if (stored !== undefined) hidden ??= hideFromGit(root).catch(ignore);
      await hidden;
      return isHashed(file) ? wrapperSchema.optional().parse(stored)?.value : stored;
    },
    async set(key: string, value: unknown) {
      await mkdir(root, { recursive: true, mode: 0o700 });
      // Each time, since `git clean` may have removed the rules.
      await hideFromGit(root);
      swept ??= sweep(root).catch(ignore);
      await swept;
      // Recordings and tests are read and committed by people. The rest is large, and written at every step.
      const indent = /^(recording|test)\//.test(key) ? 2 : 0;
      const file = await fileOf(key);
      await replace(file, `${JSON.stringify(isHashed(file) ? { key, value } : value, null, indent)}\n`);
    },
    delete: async (key: string) => rm(await fileOf(key), { force: true }),
    async keys(prefix: string) {
      const keys: string[] = [];
      for (const name of await names()) {
        const key = isHashed(name) ? await keyInside(path.join(root, name)) : (keyOf(name) ?? renamedTestKey(name));
        if (key?.startsWith(prefix)) keys.push(key);
      }
      return keys;
    },
  });
}

/**
 * `run/order-7` is `run.order-7.json`. Capitals are escaped too, because some file systems ignore case. A key that is
 * too long for a name is hashed, and kept inside its file.
 */
function nameOf(key: string): string {
  const escaped = key.replace(/[^a-z\d-]/g, (unit) =>
    unit === '/' ? '.' : `_${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const fits = escaped.length <= LONGEST_NAME;
  return `${fits ? escaped : `${escaped.slice(0, 40)}~${createHash('sha256').update(escaped).digest('hex')}`}.json`;
}

function keyOf(name: string): string | undefined {
  const key = name
    .replace(/\.json$/, '')
    .replaceAll('.', '/')
    .replace(/_([\da-f]{4})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  return nameOf(key) === name ? key : undefined;
}

/** People rename and copy tests, as `test.Add to cart.json`. Such a file keeps its name, whose middle is the id. */
function renamedTestKey(name: string): string | undefined {
  return /^test\..+\.json$/i.test(name) && !keyOf(name)?.startsWith('test/') && !isHashed(name)
    ? `test/${name.replace(/^test\.|\.json$/g, '')}`
    : undefined;
}

function isHashed(name: string): boolean {
  return /~[\da-f]{64}\.json$/.test(name);
}

async function keyInside(file: string): Promise<string | undefined> {
  return wrapperSchema.safeParse(await read(file).catch(ignore)).data?.key;
}

async function read(file: string): Promise<unknown> {
  const text = await readFile(file, 'utf8').catch(unlessMissing);
  if (text === undefined) return undefined;
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''));
  } catch {
    // The parser's own message quotes the file, which may hold cookies.
    throw new TabwrightError('store', `${file} is damaged: it is not JSON. It was left as it is; mend or delete it.`);
  }
}

async function replace(file: string, text: string): Promise<void> {
  const temporary = path.join(path.dirname(file), `${randomUUID()}.partial`);
  try {
    const handle = await open(temporary, 'wx', 0o600);
    await handle
      .writeFile(text)
      .then(() => handle.datasync())
      .finally(() => handle.close());
    await moveOver(temporary, file);
  } catch (cause) {
    await rm(temporary, { force: true }).catch(ignore);
    throw new Error(`${messageOf(cause)}, in ${path.dirname(file)}`, { cause });
  }
}

/** Windows refuses to replace a file while another process is reading it. */
async function moveOver(from: string, to: string, attempt = 1): Promise<void> {
  try {
    await rename(from, to);
  } catch (error) {
    if (process.platform !== 'win32' || attempt === RENAME_ATTEMPTS) throw error;
    await pause(attempt * 20);
    await moveOver(from, to, attempt + 1);
  }
}

async function hideFromGit(root: string): Promise<void> {
  const file = path.join(root, '.gitignore');
  const rules = await readFile(file, 'utf8').catch(unlessMissing);
  const hidesAll = /^\*$/m.test(rules ?? '');
  if (hidesAll || rules?.replaceAll('\r', '').includes(GIT_RULES)) return;
  // Later rules win, so the user's own still hold.
  await replace(file, GIT_RULES + (rules?.replace(/^\ufeff/, '') ?? '/.gitignore\n'));
}

async function sweep(root: string): Promise<void> {
  for (const name of await readdir(root)) {
    const file = path.join(root, name);
    if (/^[\da-f-]{36}\.partial$/.test(name) && (await stat(file)).mtimeMs < Date.now() - ABANDONED_MS) await rm(file);
  }
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT') return undefined;
  throw error;
}
