// Ready-made prompts for a person at a terminal.

import { createInterface, type Interface } from 'node:readline';
import pLimit from 'p-limit';
import type { ActionResult, AnyAction } from '../core/action.ts';
import { abortable, ignore } from '../core/deadline.ts';
import type { Confirm, ConfirmAnswer, ConfirmRequest, ProposedAction } from './confirm.ts';

export interface TerminalOptions {
  /** Default `process.stdin`. */
  input?: NodeJS.ReadableStream;
  /** Default `process.stderr`, which leaves a program's own output alone. */
  output?: NodeJS.WritableStream;
}

export interface TerminalPrompts {
  /** For `policy.confirm`. An empty line, or the end of the input, denies. */
  confirm: Confirm;
  /** For `askUser`. An empty line, or the end of the input, pauses the run. */
  askUser(question: string, context?: { signal?: AbortSignal }): Promise<string | undefined>;
  /** For `hooks.onFailure`. An empty line leaves it to the planner, and the end of the input stops the run. */
  onFailure(failure: { action: AnyAction; result: ActionResult }): Promise<'retry' | 'skip' | 'stop' | undefined>;
}

const VERDICTS: Record<string, ConfirmAnswer> = {
  y: 'allow',
  yes: 'allow',
  n: 'deny',
  no: 'deny',
  '': 'deny',
  l: 'defer',
  later: 'defer',
};
const REMEDIES: Record<string, 'retry' | 'skip' | 'stop' | undefined> = {
  r: 'retry',
  retry: 'retry',
  s: 'skip',
  skip: 'skip',
  q: 'stop',
  quit: 'stop',
  '': undefined,
};

/** Prompts for `policy.confirm`, `askUser` and `hooks.onFailure`. Agents that share them are served one at a time. */
export function terminalPrompts({
  input = process.stdin,
  output = process.stderr,
}: TerminalOptions = {}): TerminalPrompts {
  const terminal = new Terminal(input, output);
  return {
    confirm: (request, { signal } = {}) =>
      terminal.converse(signal, async (ask): Promise<ConfirmAnswer> => {
        terminal.say(describeRequest(request));
        for (;;) {
          const word = (await ask('Allow? [y]es, [N]o, [e]dit, [l]ater: '))?.toLowerCase() ?? '';
          if (Object.hasOwn(VERDICTS, word)) return VERDICTS[word] ?? 'deny';
          if (word !== 'e' && word !== 'edit') continue;
          const changes = objectIn(await ask('Fields to change, as JSON such as {"text":"…"}: '));
          if (changes) return { ...request.action, ...changes };
          terminal.say(['That is not a JSON object.']);
        }
      }),

    askUser: (question, { signal } = {}) =>
      terminal.converse(signal, async (ask) => {
        terminal.say([`The agent asks: ${question}`]);
        return (await ask('Answer: ')) || undefined;
      }),

    onFailure: ({ action, result }) =>
      terminal.converse(undefined, async (ask) => {
        terminal.say([`Failed: ${JSON.stringify(action)}`, `  ${result.message}`]);
        for (;;) {
          const word = (await ask('[r]etry, [s]kip, [q]uit, or Enter to let the agent decide: '))?.toLowerCase() ?? 'q';
          if (Object.hasOwn(REMEDIES, word)) return REMEDIES[word];
        }
      }),
  };
}

/** What a person is asked to allow, line by line. */
export function describeRequest(request: ConfirmRequest): string[] {
  return [`On ${request.url}`, ...(request.batch ?? [request]).flatMap(describe)];
}

function describe({ action, element, risk, destination }: ProposedAction): string[] {
  const place = element?.row ?? element?.group;
  return [
    `${JSON.stringify(action)}${risk === 'none' ? '' : `  RISK: ${risk}`}`,
    element && `  on ${element.role} ${JSON.stringify(element.name)}${place ? ` in ${JSON.stringify(place)}` : ''}`,
    destination && `  to ${destination}`,
  ].filter((line) => typeof line === 'string');
}

function objectIn(json = ''): object | undefined {
  try {
    return json.startsWith('{') ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

/** Spells out whatever could move the cursor, start a line, change colours or reorder the text. */
export function inert(line: string): string {
  return line.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Resolves with the next line, or with nothing at the end of the input. */
type Ask = (prompt: string) => Promise<string | undefined>;

class Terminal {
  #reader: Interface | undefined;
  readonly #lines: string[] = [];
  #ended = false;
  #heard: () => void = ignore;
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly input: NodeJS.ReadableStream & { isTTY?: boolean },
    private readonly output: NodeJS.WritableStream,
  ) {}

  say(lines: string[]): void {
    this.output.write(`\n${lines.map(inert).join('\n')}\n`);
  }

  /** Runs `talk` once the conversations before it are over. */
  converse<T>(signal: AbortSignal | undefined, talk: (ask: Ask) => Promise<T>): Promise<T> {
    return this.#inTurn(() => talk((prompt) => this.#ask(prompt, signal)));
  }

  async #ask(prompt: string, signal: AbortSignal | undefined): Promise<string | undefined> {
    this.output.write(prompt);
    this.#reader ??= this.#open();
    // A person's spare line was not an answer to this question. A pipe's lines all are.
    if (this.input.isTTY) this.#lines.length = 0;
    if (!this.#lines.length && !this.#ended) {
      const heard = new Promise<void>((resolve) => {
        this.#heard = resolve;
      });
      this.input.resume();
      // Input that is being read keeps the process alive.
      await abortable(heard, signal).finally(() => this.input.pause());
    }
    return this.#lines.shift()?.trim();
  }

  #open(): Interface {
    this.#ended = !this.input.readable;
    return createInterface({ input: this.input, terminal: false })
      .on('line', (line) => {
        this.#lines.push(line);
        this.#heard();
      })
      .on('close', () => {
        this.#ended = true;
        this.#heard();
      });
  }
}
