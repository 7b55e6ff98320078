// The disk of a browser that may be on another machine. Its files are reached through a file input that no page can see.
import { open, stat } from 'node:fs/promises';
import type { CDPSession } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';

const CHUNK_BYTES = 4 * 2 ** 20;
/** File systems round a file's time differently. */
const SAME_TIME_MS = 1_000;

/** Whether the browser has this machine's `file` at the same path, and the media type that it gives such a name. */
export function lookUpInBrowser(cdp: CDPSession, file: string): Promise<{ isShared: boolean; type: string }> {
  return withFile(cdp, file, async (call) => {
    const { size, mtimeMs } = await stat(file);
    const { value: found } = await call(
      `async function () {
        const { size, lastModified, type } = this;
        return { size, lastModified, type, isReadable: await this.slice(0, 1).arrayBuffer().then(() => true, () => false) };
      }`,
      true,
    );
    const isSame = found.size === size && Math.abs(found.lastModified - mtimeMs) < SAME_TIME_MS;
    return { isShared: found.isReadable && isSame, type: found.type };
  });
}

/** Copies the browser's file `from` to this machine's `to`. `checkSize` may throw, before any of it is sent. */
export async function copyFromBrowser(
  cdp: CDPSession,
  from: string,
  to: string,
  checkSize: (bytes: number) => void,
): Promise<void> {
  const { handle, size } = await withFile(cdp, from, async (call) => {
    const { value: size } = await call(
      'async function () { await this.slice(0, 1).arrayBuffer(); return this.size }',
      true,
    );
    checkSize(size);
    // With a type of text, the protocol would send it as UTF-8, whatever its bytes are.
    const { objectId = '' } = await call('function () { return this.slice(0, this.size, "application/octet-stream") }');
    const handle = `blob:${(await cdp.send('IO.resolveBlob', { objectId })).uuid}`;
    // The first read takes hold of the blob, which from then on outlives the document.
    await cdp.send('IO.read', { handle, size: 1 });
    return { handle, size: Number(size) };
  });
  const copy = await open(to, 'w');
  try {
    for (let offset = 0; offset < size; ) {
      const { data } = await cdp.send('IO.read', { handle, offset, size: CHUNK_BYTES });
      const bytes = Buffer.from(data, 'base64');
      if (!bytes.length) throw new TabwrightError('browser', `the browser sent only ${offset} of its ${size} bytes`);
      await copy.appendFile(bytes);
      offset += bytes.length;
    }
  } finally {
    await Promise.all([copy.close(), cdp.send('IO.close', { handle }).catch(ignore)]);
  }
}

/** Lends `use` a way to call functions on the browser's `File` for a path. */
async function withFile<T>(cdp: CDPSession, file: string, use: (call: FileCall) => Promise<T>): Promise<T> {
  const objectGroup = `tabwright-file-${crypto.randomUUID()}`;
  const { id: frameId } = (await cdp.send('Page.getFrameTree')).frameTree.frame;
  const world = await cdp.send('Page.createIsolatedWorld', { frameId, worldName: `tabwright ${frameId}` });
  try {
    const { result: input } = await cdp.send('Runtime.evaluate', {
      expression: `Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'input'), { type: 'file' })`,
      contextId: world.executionContextId,
      objectGroup,
    });
    await cdp.send('DOM.setFileInputFiles', { objectId: input.objectId, files: [file] });
    return await use((source, returnByValue) =>
      callOn(cdp, input.objectId, `function () { return (${source}).call(this.files[0]) }`, returnByValue),
    );
  } finally {
    cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignore);
  }
}

type FileCall = (source: string, returnByValue?: boolean) => ReturnType<typeof callOn>;

async function callOn(cdp: CDPSession, objectId: string | undefined, source: string, returnByValue = false) {
  const call = { objectId, functionDeclaration: source, awaitPromise: true, returnByValue };
  const { result, exceptionDetails } = await cdp.send('Runtime.callFunctionOn', call);
  if (exceptionDetails) throw new TabwrightError('browser', 'the browser cannot read the file from its own disk');
  return result;
}
