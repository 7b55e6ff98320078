// The process that keeps a session's browser between commands. `open` starts it, and sends it the settings.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { abortable, ignore } from '../../core/deadline.ts';
import { ConfigError, codeOf, type Failure, failureOf } from '../../core/errors.ts';
import { Toolbox } from '../../integrations/mcp/toolbox.ts';
import type { ConfirmAnswer } from '../../safety/confirm.ts';
import { EXIT } from '../exit-codes.ts';
import type { CommandHandler } from '../invocation.ts';
import { confirmModeOf, toolOptionsOf } from '../library-options.ts';
import type { Settings } from '../settings-schema.ts';
import { type ClientMessage, DEFAULT_SESSION, messagesFrom, reach, send, socketOf } from './socket.ts';

/** What `open` is told, once. */
export interface HostStart {
  error?: Failure;
}

const DEFAULT_IDLE_MINUTES = 30;

export const perform: CommandHandler = async ({ signal }) => {
  if (!process.send) throw new ConfigError('A session is started with "tabwright open".');
  const [settings]: Settings[] = await once(process, 'message');
  const tell = (start: HostStart): Promise<unknown> => new Promise((sent) => process.send?.(start, sent));
  let host: SessionHost;
  try {
    host = new SessionHost(settings ?? {});
    await host.start();
  } catch (error) {
    await tell({ error: failureOf(error) });
    return EXIT.failed;
  }
  await tell({});
  await abortable(host.ended, signal).catch(ignore);
  await host.close();
  return EXIT.ok;
};

class SessionHost {
  /** Resolves once it has been closed, and its last client has its answer. */
  readonly ended: Promise<unknown>;
  readonly #name: string;
  readonly #idleMs: number;
  readonly #toolbox: Toolbox;
  readonly #server: Server = createServer((socket) => void this.#serve(socket.on('error', ignore)));
  #idleTimer: NodeJS.Timeout | undefined;
  #calls = 0;

  constructor(settings: Settings) {
    this.#name = settings.session ?? DEFAULT_SESSION;
    this.#idleMs = (settings.idleMinutes ?? DEFAULT_IDLE_MINUTES) * 60_000;
    this.#toolbox = new Toolbox('open', toolOptionsOf(settings), confirmModeOf(settings));
    this.ended = new Promise((resolve) => this.#server.once('close', resolve));
  }

  async start(): Promise<void> {
    await this.#listen();
    try {
      await this.#toolbox.start();
    } catch (error) {
      await this.close();
      throw error;
    }
    this.#countIdleTime();
  }

  /** The name is given up last, so that its next session finds the logins saved and the profile free. */
  async close(): Promise<void> {
    await this.#toolbox.close().finally(() => this.#server.close());
  }

  async #listen(): Promise<void> {
    const file = socketOf(this.#name);
    const listen = (): Promise<unknown> => once(this.#server.listen(file), 'listening');
    await listen().catch(async (error) => {
      if (codeOf(error) !== 'EADDRINUSE') throw error;
      const other = await reach(this.#name);
      other?.destroy();
      if (other)
        throw new ConfigError(
          `The session "${this.#name}" is open already. Go on with "tabwright do", close it, or name another with --session.`,
        );
      // Its process was killed.
      rmSync(file, { force: true });
      await listen();
    });
  }

  async #serve(socket: Socket): Promise<void> {
    const hangUp = new AbortController();
    socket.once('close', () => hangUp.abort());
    const messages = messagesFrom<ClientMessage>(socket);
    const { value: request } = await messages.next();
    if (request && 'close' in request) {
      const result = await this.close().then(
        () => ({ ok: true, text: `Closed the session "${this.#name}".` }),
        (error) => ({ ok: false, text: failureOf(error).message }),
      );
      send(socket, { result });
    } else if (request && 'action' in request) {
      const { command, ...fields } = request.action;
      this.#calls++;
      clearTimeout(this.#idleTimer);
      const result = await this.#toolbox.call(command, fields, {
        signal: hangUp.signal,
        async confirm(question): Promise<ConfirmAnswer> {
          send(socket, { confirm: question });
          const { value: reply } = await messages.next();
          return reply && 'answer' in reply ? reply.answer : 'deny';
        },
      });
      send(socket, { result });
      if (--this.#calls === 0) this.#countIdleTime();
    }
    socket.end();
  }

  #countIdleTime(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.close().catch(ignore), this.#idleMs);
  }
}
