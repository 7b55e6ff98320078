// The files that actions may use: the session's downloads, and those in `policy.uploadDirs`.
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import type { Session } from '../browser/session.ts';
import type { Download } from '../core/action.ts';
import { abortable, checkSignal, ignore } from '../core/deadline.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import { documentLines, type FileContent, mapText, type TextDocument } from '../files/document.ts';
import { type Policy, uploadablePath } from '../safety/policy.ts';
import type { Operation } from './operation.ts';

const MOST_NAMES_SHOWN = 10;

/** What it takes to find and read a file. */
export interface FileAccess {
  session: Session;
  policy?: Policy;
  signal?: AbortSignal;
}

/** A file on the disk, under a name that is fit to be shown. */
export type NamedFile = Pick<Download, 'path' | 'filename'>;

export function fileAccessOf({ session, context, signal }: Operation): FileAccess {
  return { session, policy: context.options.policy, signal };
}

/** A download, once it has arrived, or else a file in `policy.uploadDirs`. */
export async function findFile(name: string, access: FileAccess): Promise<NamedFile> {
  const { session, policy = {} } = access;
  const { clean } = session.redactor;
  const found = (await findDownload(name, access))?.path ?? (await uploadablePath(name, policy).catch(ignore));
  if (found) return { path: found, filename: clean(path.basename(found)) };
  const names = session.downloads.ofRun.flatMap(({ saved }) => (saved ? quote(clean(saved.filename)) : []));
  const known = names.length
    ? `The latest downloads are ${names.slice(-MOST_NAMES_SHOWN).join(', ')}.`
    : 'This run has downloaded nothing.';
  // One message for a missing file and a forbidden one, so that it cannot be used to probe the disk.
  throw new TabwrightError(
    'policy',
    `${quote(name, 200)} is not a download or a file inside policy.uploadDirs. ${known}`,
  );
}

/** The path of a file that may be uploaded. A download may go only where the policy bounds, or a person sees, where to. */
export async function pathToUpload(name: string, access: FileAccess): Promise<string> {
  const { policy = {} } = access;
  const download = await findDownload(name, access);
  if (!download) return uploadablePath(name, policy);
  if (policy.allowedOrigins || policy.confirm) return download.path;
  await uploadablePath(download.path, policy).catch(() => {
    throw new TabwrightError(
      'policy',
      'Uploading a download is off. The caller can allow it with policy.allowedOrigins or policy.confirm, or by listing policy.downloadDir in policy.uploadDirs.',
    );
  });
  return download.path;
}

/** Refuses a download whose text holds a secret that may not go to `origin`. */
export async function checkSecretsIn(file: string, origin: string, operation: Operation): Promise<void> {
  const { session, context } = operation;
  const download = [...session.downloads.transfers, ...session.downloads.ofRun].find(
    ({ saved }) => saved?.path === file,
  )?.saved;
  if (!download || !context.vault.names.length) return;
  const content = await readUnredacted(download, fileAccessOf(operation)).catch(ignore);
  if (!content || 'image' in content) return;
  const text = documentLines(mapText(content, (piece) => session.redactor.hide(piece))).join('\n');
  try {
    context.vault.checkOrigin(context.vault.namedIn(text), origin);
  } catch (cause) {
    throw new TabwrightError('policy', `${quote(download.filename)} holds a secret. ${messageOf(cause)}`, { cause });
  }
}

/** What the file holds, with secrets hidden and filters applied. */
export async function readContent(file: NamedFile, access: FileAccess): Promise<FileContent> {
  const content = await readUnredacted(file, access);
  const { redactor } = access.session;
  return 'image' in content || !redactor.active ? content : mapText(content, redactor.clean);
}

/** Like `readContent`, where a picture is of no use. */
export async function readTextDocument(file: NamedFile, access: FileAccess): Promise<TextDocument> {
  const content = await readContent(file, access);
  if ('image' in content)
    throw new TabwrightError(
      'invalid',
      `${quote(file.filename)} is a picture, and has no text. The read command shows it.`,
    );
  return content;
}

async function readUnredacted(file: NamedFile, { signal }: FileAccess): Promise<FileContent> {
  const { readDocument } = await import('../files/read-document.ts');
  return readDocument(file.path, signal).catch((cause) => {
    checkSignal(signal);
    const reason = cause?.code === 'ENOENT' ? 'it has been moved or deleted.' : messageOf(cause);
    throw new TabwrightError('invalid', `${quote(file.filename)} cannot be read: ${reason}`, { cause });
  });
}

async function findDownload(name: string, { session, policy = {}, signal }: FileAccess): Promise<Download | undefined> {
  const transfer = session.downloads.find(name);
  if (!transfer) return undefined;
  await abortable(transfer.done, signal);
  if (!transfer.saved)
    throw new TabwrightError('invalid', `The download of ${quote(name)} failed: ${transfer.problem}.`);
  // A site must not be able to put a file of its own in the place of the caller's.
  const [own, saved] = await Promise.all([
    uploadablePath(name, policy).catch(ignore),
    realpath(transfer.saved.path).catch(ignore),
  ]);
  if (own && saved && path.dirname(own) !== path.dirname(saved))
    throw new TabwrightError(
      'ambiguous',
      `${quote(name)} could be the download ${transfer.saved.path} or the user's file ${own}. Give one of these paths.`,
    );
  return transfer.saved;
}
