// Approval by the client's user. MCP has a call that needs an answer return a question, and be sent again with the
// answer. The action is not started anew for that: it waits in the executor, so a script goes on from where it was.
import { randomUUID } from 'node:crypto';
import { TabwrightError } from '../../core/errors.ts';
import type { ConfirmRequest } from '../../safety/confirm.ts';
import { describeRequest, inert } from '../../safety/terminal.ts';
import type { Toolbox, ToolResult } from './toolbox.ts';

/** What the user is asked. Its `id` comes back with the answer. */
export interface ClientQuestion {
  id: string;
  message: string;
}

/** One request of a client's. */
export interface Round {
  signal: AbortSignal;
  /** Whether this client can put a question to its user. */
  canAsk: boolean;
  /** Set when it is a call that was sent again. */
  answer?: { id: string; isAllowed: boolean };
}

const ANSWER_PATIENCE_MS = 600_000;
const CANNOT_ASK = 'It was not done: it needs approval, and this MCP client cannot ask its user. Tell the user so.';
const WITHDRAWN = 'That question is no longer open, so this answer did nothing. Look at the page before trying again.';

/** A toolbox's calls, each of which may take several rounds. */
export class ElicitingCalls {
  /** Calls take turns, so at most one waits for an answer. */
  #waiting: { id: string; call: Call; answer(isAllowed: boolean): void; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly toolbox: Toolbox) {}

  async round(name: string, fields: object, { signal, canAsk, answer }: Round): Promise<ToolResult | ClientQuestion> {
    if (answer && answer.id !== this.#waiting?.id) return { ok: false, text: WITHDRAWN };
    const waiting = this.#waiting;
    if (waiting && answer) {
      this.#forget();
      waiting.answer(answer.isAllowed);
      return waiting.call.next(signal);
    }
    // A client that drops a question does not say so, and the new call would wait behind it.
    this.#withdraw();

    const call = new Call();
    let wasUnasked = false;
    const confirm = (request: ConfirmRequest): Promise<boolean> | 'defer' => {
      wasUnasked = !canAsk;
      return canAsk ? this.#ask(call, request) : 'defer';
    };
    void this.toolbox
      .call(name, fields, { signal: call.stopping.signal, confirm })
      .then((result) => call.reply(wasUnasked ? { ...result, text: `${CANNOT_ASK}\n${result.text}` } : result));
    return call.next(signal);
  }

  #ask(call: Call, request: ConfirmRequest): Promise<boolean> {
    return new Promise((answer) => {
      const id = randomUUID();
      const timer = setTimeout(() => this.#withdraw(), ANSWER_PATIENCE_MS).unref();
      this.#forget();
      this.#waiting = { id, call, answer, timer };
      call.reply({ id, message: ['Allow this in the browser?', ...describeRequest(request)].map(inert).join('\n') });
    });
  }

  #withdraw(): void {
    this.#waiting?.call.stopping.abort(new TabwrightError('aborted', 'Nobody answered.'));
    this.#forget();
  }

  #forget(): void {
    clearTimeout(this.#waiting?.timer);
    this.#waiting = undefined;
  }
}

/** A call in progress. It outlives the requests that carry it, and is cancelled only by one that is still open. */
class Call {
  readonly stopping = new AbortController();
  /** Ends the open request. */
  reply: (outcome: ToolResult | ClientQuestion) => void = () => {};

  next(signal: AbortSignal): Promise<ToolResult | ClientQuestion> {
    const cancel = (): void => this.stopping.abort(signal.reason);
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    return new Promise((resolve) => {
      this.reply = (outcome) => {
        signal.removeEventListener('abort', cancel);
        resolve(outcome);
      };
    });
  }
}
