// Where a lasting session listens, and what is said there: one JSON value to a line.
import { lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { AnyAction } from '../../core/action.ts';
import { ignore } from '../../core/deadline.ts';
import { ConfigError, codeOf } from '../../core/errors.ts';
import type { ToolResult } from '../../integrations/mcp/toolbox.ts';
import type { ConfirmAnswer, ConfirmRequest } from '../../safety/confirm.ts';

export const DEFAULT_SESSION = 'default';

/** A connection carries one request, and an `answer` to each `confirm` that it causes. */
export type ClientMessage = { action: AnyAction } | { close: true } | { answer: ConfirmAnswer };
export type HostMessage = { confirm: ConfirmRequest } | { result: ToolResult };

/** A longer path would be cut short in silence, on macOS first. */
const LONGEST_SOCKET_PATH = 103;

export function socketOf(name: string): string {
  const { folder, prefix } = socketPlace();
  const file = path.join(folder, prefix + name);
  if (Buffer.byteLength(file) > LONGEST_SOCKET_PATH)
    throw new ConfigError(`${file} is too long for a socket. Use a shorter --session, or a shorter TMPDIR.`);
  return file;
}

/** The names that have a socket, whether or not anything still listens at it. */
export function sessionNames(): string[] {
  const { folder, prefix } = socketPlace();
  return readdirSync(folder).flatMap((file) => (file.startsWith(prefix) ? file.slice(prefix.length) : []));
}

/** Only its owner can enter the folder, which is all that keeps others from a session. */
function socketPlace(): { folder: string; prefix: string } {
  const uid = process.getuid?.();
  // By default, only the user who made a pipe can write to it.
  if (uid === undefined) return { folder: '\\\\.\\pipe\\', prefix: `tabwright-${userInfo().username}@` };
  const folder = path.join(tmpdir(), `tabwright-${uid}`);
  mkdirSync(folder, { mode: 0o700, recursive: true });
  const found = lstatSync(folder);
  if (!found.isDirectory() || found.uid !== uid || found.mode & 0o077)
    throw new ConfigError(`${folder} is not yours alone, so sessions cannot be kept in it. Remove it, or set TMPDIR.`);
  return { folder, prefix: '' };
}

/** Nothing, if no session of this name is open. */
export function reach(name: string): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(socketOf(name), () => resolve(socket));
    socket.on('error', (error) =>
      ['ENOENT', 'ECONNREFUSED'].includes(codeOf(error) ?? '') ? resolve(undefined) : reject(error),
    );
  });
}

export function send(socket: Socket, message: ClientMessage | HostMessage): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Ends when the other side leaves, however it does. */
export async function* messagesFrom<Message>(socket: Socket): AsyncGenerator<Message, undefined> {
  const lines = createInterface({ input: socket }).on('error', ignore);
  try {
    for await (const line of lines) yield JSON.parse(line);
  } catch {
    socket.destroy();
  }
}
