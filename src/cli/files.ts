// The files that a user names. Each failure says which file, and why.
import { accessSync, constants, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ConfigError, codeOf, messageOf } from '../core/errors.ts';
import { decodeText } from '../files/decode-text.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EBUSY: 'another program has it open',
};

export function fileLabel(file: string): string {
  return file === '-' ? 'standard input' : file;
}

/** `-` is standard input. */
export function readBytes(file: string): Buffer {
  return attempt('read', file, () => readFileSync(file === '-' ? 0 : file));
}

/** `advice` is given for a file that is not in the encoding. */
export function textOf(bytes: Buffer, file: string, encoding = 'utf-8', advice = 'Save it as UTF-8.'): string {
  const text = decodeText(bytes, { encoding });
  if (text === undefined) throw new ConfigError(`${fileLabel(file)} is not ${encoding.toUpperCase()} text. ${advice}`);
  return text;
}

export function readText(file: string): string {
  return textOf(readBytes(file), file);
}

export function readJson(file: string): unknown {
  const text = readText(file);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new ConfigError(`${fileLabel(file)} is not JSON (${messageOf(cause)}).`, { cause });
  }
}

/** For before the work whose result is to go there. It makes the folder, and leaves the file as it is. */
export function checkWritable(...files: Array<string | undefined>): void {
  for (const file of files) {
    if (file === undefined || file === '-') continue;
    attempt('write', file, () => {
      mkdirSync(path.dirname(file), { recursive: true });
      if (existsSync(file) && statSync(file).isDirectory()) throw new Error(REASONS.EISDIR);
      accessSync(existsSync(file) ? file : path.dirname(file), constants.W_OK);
    });
  }
}

/** `-` is standard output. */
export function write(file: string, content: string | Buffer, flag: 'w' | 'a' = 'w'): void {
  checkWritable(file);
  if (file === '-') process.stdout.write(content);
  else attempt('write', file, () => writeFileSync(file, content, { flag }));
}

export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((file) => statSync(file, { throwIfNoEntry: false, bigint: true }));
  return Boolean(first && first.dev === second?.dev && first.ino === second.ino);
}

function attempt<T>(verb: string, file: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const reason = REASONS[codeOf(cause) ?? ''] ?? messageOf(cause);
    throw new ConfigError(`Cannot ${verb} ${fileLabel(file)}: ${reason}.`, { cause });
  }
}
