// Sends one request to a lasting session, and prints what comes of it.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { abortable, ignore } from '../../core/deadline.ts';
import { ConfigError, TabwrightError } from '../../core/errors.ts';
import type { ToolResult } from '../../integrations/mcp/toolbox.ts';
import { terminalPrompts } from '../../safety/terminal.ts';
import { EXIT } from '../exit-codes.ts';
import { checkWritable, write } from '../files.ts';
import type { Invocation } from '../invocation.ts';
import { print, printJson, warn } from '../terminal.ts';
import { type ClientMessage, DEFAULT_SESSION, type HostMessage, messagesFrom, reach, send } from './socket.ts';

/** Gives the exit code. */
export async function askSession(request: ClientMessage, invocation: Invocation): Promise<number> {
  const { json, screenshot: file } = invocation.settings;
  checkWritable(file);
  const { ok, text, downloads = [], ...result } = await resultOf(request, invocation);
  const image = result.image ?? result.screenshot ?? (file ? await pictureOfPage(invocation) : undefined);
  const picture = image && (file ?? path.join(mkdtempSync(path.join(tmpdir(), 'tabwright-')), nameOf(image)));
  if (picture) write(picture, Buffer.from(image.data, 'base64'));
  const files = [...downloads.map((download) => download.path), ...(picture ? [path.resolve(picture)] : [])];
  if (json) printJson({ ok, text, files });
  else print([text, ...files.map((saved) => `Saved ${saved}`)].join('\n'));
  return ok ? EXIT.ok : EXIT.failed;
}

/** The action is done by now, so its result is printed even if there is no picture. */
async function pictureOfPage(invocation: Invocation): Promise<ToolResult['screenshot']> {
  const result = await resultOf({ action: { command: 'screenshot' } }, invocation).catch(ignore);
  if (!result?.screenshot) warn('No screenshot could be taken of this page.');
  return result?.screenshot;
}

async function resultOf(request: ClientMessage, { settings, signal }: Invocation): Promise<ToolResult> {
  const { session: name = DEFAULT_SESSION } = settings;
  const socket = await reach(name);
  if (!socket)
    throw new ConfigError(
      `No session called "${name}" is open; an idle one ends by itself. Start it with "tabwright open".`,
    );
  const { confirm } = terminalPrompts();
  const converse = async (): Promise<ToolResult> => {
    send(socket, request);
    for await (const message of messagesFrom<HostMessage>(socket)) {
      if ('result' in message) return message.result;
      send(socket, { answer: await confirm(message.confirm, { signal }) });
    }
    throw new TabwrightError(
      'browser',
      `The session "${name}" ended before it answered. The action may have been done.`,
    );
  };
  // Hanging up stops the action.
  return abortable(converse(), signal).finally(() => socket.destroy());
}

function nameOf({ mediaType }: { mediaType: string }): string {
  return `picture.${mediaType.replace('image/', '')}`;
}
