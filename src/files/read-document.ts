// Reads a file of any kind, within limits on its size and on the time and memory that it takes. Import this lazily.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { checkSignal, Deadline } from '../core/deadline.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import type { FileContent, TextDocument } from './document.ts';
import type { ParserAnswer, ParserJob } from './parser-thread.ts';
import program from './parser-thread.ts?worker';

const LARGEST_FILE_MB = 25;
/** In base64 this is within what every model's service takes. */
const LARGEST_PICTURE_MB = 3.5;
const PARSING_MS = 20_000;
const PARSING_MB = 1_024;
const MEMORY_POLL_MS = 100;
/** In an application that is bundled as CommonJS, `import.meta` is empty. */
const HOST_FILE = import.meta.url ?? __filename;

/** How each kind of picture starts, in hex. */
const PICTURES = {
  'image/png': /^89504e47/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
};

/** A file is mostly read again at once: after its first lines, or for its next page. */
let latest: { key: string; document: WeakRef<TextDocument> } | undefined;

/** The message of what it throws goes after "The file cannot be read:". */
export async function readDocument(file: string, signal?: AbortSignal, mostMs = PARSING_MS): Promise<FileContent> {
  checkSize((await stat(file)).size, LARGEST_FILE_MB);
  const bytes = await readFile(file);
  const [mediaType] = Object.entries(PICTURES).find(([, start]) => start.test(bytes.toString('hex', 0, 12))) ?? [];
  if (mediaType) {
    checkSize(bytes.length, LARGEST_PICTURE_MB);
    return { image: { mediaType, data: bytes.toString('base64') } };
  }
  const key = createHash('sha256').update(bytes).update(path.extname(file)).digest('hex');
  const known = latest?.key === key ? latest.document.deref() : undefined;
  const document = known ?? (await parseInThread({ bytes, filename: path.basename(file) }, signal, mostMs));
  latest = { key, document: new WeakRef(document) };
  return document;
}

function checkSize(bytes: number, mostMb: number): void {
  if (bytes > mostMb * 2 ** 20) throw new TabwrightError('invalid', `it is larger than ${mostMb} MB.`);
}

async function parseInThread(job: ParserJob, signal: AbortSignal | undefined, mostMs: number): Promise<TextDocument> {
  const tooMuch = (what: string): TabwrightError =>
    new TabwrightError('invalid', `it takes more than ${what} to read.`);
  const deadline = new Deadline(mostMs, () => tooMuch(`${mostMs / 1_000} s`), signal);
  // The program is run from a string, so its own `require` would look in the working directory.
  const source = `((require) => {${program}})(require('node:module').createRequire(${JSON.stringify(HOST_FILE)}))`;
  const resourceLimits = { maxOldGenerationSizeMb: PARSING_MB };
  const worker = new Worker(source, { eval: true, env: {}, execArgv: [], workerData: job, resourceLimits });
  // What a stream is unpacked into lies outside the heap, and so outside its limit.
  const mostBytes = process.memoryUsage.rss() + PARSING_MB * 2 ** 20;
  const watch = setInterval(() => {
    if (process.memoryUsage.rss() > mostBytes) deadline.abort(tooMuch(`${PARSING_MB} MB of memory`));
  }, MEMORY_POLL_MS);
  try {
    const [message] = await once(worker, 'message', { signal: deadline.signal });
    const answer: ParserAnswer = message;
    if ('error' in answer) throw new Error(answer.error.message);
    return answer.document;
  } catch (cause) {
    checkSignal(deadline.signal);
    throw new TabwrightError('invalid', messageOf(cause), { cause });
  } finally {
    clearInterval(watch);
    deadline.end();
    await worker.terminate();
  }
}
