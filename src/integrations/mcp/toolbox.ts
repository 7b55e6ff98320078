import pLimit from 'p-limit';
import type { z } from 'zod';
import { ActionSpace } from '../../actions/action-space.ts';
import type { AgentOptions } from '../../agent/create-agent.ts';
import { browserOptions, optionsOf } from '../../browser/browser-options.ts';
import { Session } from '../../browser/session.ts';
import type { ActionResult, AnyAction, Download } from '../../core/action.ts';
import { checkSignal, ignore } from '../../core/deadline.ts';
import { ConfigError, isKind, messageOf } from '../../core/errors.ts';
import type { Screenshot } from '../../core/observation.ts';
import { checkOptions, objectWith } from '../../core/options.ts';
import { Executor } from '../../executor/executor.ts';
import { type ExecutorOptions, executorOptions } from '../../executor/options.ts';
import { fence } from '../../inference/fence.ts';
import { aimInViewport, inModelUnits } from '../../inference/points.ts';
import { Perception, type PerceptionOptions, perceptionOptions } from '../../perception/perception.ts';
import type { Confirm } from '../../safety/confirm.ts';
import { OBSERVE, type ToolSpec, toolDefinitions } from './tool-definitions.ts';

/** The options of a `Perception` and an `Executor`, and where their browser comes from. */
export interface ToolOptions
  extends Omit<ExecutorOptions, 'askUser'>,
    PerceptionOptions,
    Pick<AgentOptions, 'page' | 'browser'> {}

/** What a tool answers. */
export interface ToolResult {
  ok: boolean;
  /** What happened, and then the page as it is now. */
  text: string;
  /** From the `screenshot` tool. */
  screenshot?: Screenshot;
  /** From `read`, of a file that is a picture. */
  image?: ActionResult['image'];
  /** The files that the action saved. */
  downloads?: Download[];
}

/** Who made a call. */
interface ToolCaller {
  signal?: AbortSignal;
  /** Asks their user, in a toolbox that has a `confirm` mode. */
  confirm?: Confirm;
}

interface ToolboxParts {
  session: Session;
  perception: Perception;
  executor: Executor;
}

const toolOptions: z.ZodType = executorOptions.omit({ askUser: true }).extend({
  ...perceptionOptions.shape,
  page: objectWith('close', 'a Playwright Page or a Session').optional(),
  browser: browserOptions.optional(),
});

const LOST = 'The browser was closed. The next call starts a new one, on a blank page.';

/** A perception and an executor behind a list of tools. Its browser starts with the first call. */
export class Toolbox {
  readonly tools: ToolSpec[];
  readonly #options: ToolOptions;
  #parts: ToolboxParts;
  #lastScreenshot: Screenshot | undefined;
  #caller: ToolCaller = {};
  readonly #inTurn = pLimit(1);
  #closing: Promise<void> | undefined;

  /** `caller` is the function that errors name. `confirmWhen` says which actions each call's maker is asked about. */
  constructor(caller: string, options: ToolOptions, confirmWhen: 'never' | 'risky' | 'always' = 'never') {
    checkOptions(caller, toolOptions, options && { ...options, browser: optionsOf(options.browser) });
    if (options.page && options.browser)
      throw new ConfigError(`${caller} takes a page to borrow or a browser to open, not both.`);
    this.tools = toolDefinitions(options.actions ?? new ActionSpace(), Object.keys(options.secrets ?? {}));
    const confirm: Confirm = (...asked) => this.#caller.confirm?.(...asked) ?? 'deny';
    this.#options =
      confirmWhen === 'never' ? options : { ...options, policy: { ...options.policy, confirm, confirmWhen } };
    this.#parts = this.#assemble();
  }

  /** Starts the browser now. */
  async start(): Promise<void> {
    await this.#parts.session.tab();
  }

  /** Calls that come together take turns, so that each gets the page as its own action left it. It never rejects. */
  call(name: string, fields: object, caller: ToolCaller = {}): Promise<ToolResult> {
    return this.#inTurn(() => this.#call({ ...fields, command: name }, caller)).catch((error) => ({
      ok: false,
      text: messageOf(error),
    }));
  }

  close(): Promise<void> {
    this.#closing ??= this.#dismantle();
    return this.#closing;
  }

  async #call(action: AnyAction, caller: ToolCaller): Promise<ToolResult> {
    const { signal } = caller;
    this.#caller = caller;
    if (this.#closing) throw new ConfigError('These tools have been closed; make new ones.');
    checkSignal(signal);
    const aimed = this.#lastScreenshot ? aimInViewport(action, this.#lastScreenshot) : action;
    const result = action.command === OBSERVE ? undefined : await this.#parts.executor.execute(aimed, { signal });
    const screenshot = action.command === 'screenshot' && result?.ok ? (result.data as Screenshot) : undefined;
    this.#lastScreenshot = screenshot ?? this.#lastScreenshot;

    // An action that was done is reported even if the page cannot be read afterwards, or it would be done again.
    const page = await this.#parts.perception.observe({ signal }).then(
      ({ text }) => ({ ok: true, text }),
      async (error) => ({ ok: false, text: await this.#recover(error) }),
    );
    const message = inModelUnits(result?.message ?? '', aimed, this.#lastScreenshot);
    const said = result?.error ? `Failed (${result.error.kind}): ${message}` : message;
    // A result quotes the page too, so it goes inside the fence.
    const text = fence('page', [said, page.text].filter(Boolean).join('\n\n'));
    return {
      ok: (result ?? page).ok,
      text,
      ...(screenshot && { screenshot }),
      ...(result?.image && { image: result.image }),
      ...(result?.downloads && { downloads: result.downloads }),
    };
  }

  /** Says why there is no page. A server outlives a window that somebody closes, so a browser of its own is replaced. */
  async #recover(error: unknown): Promise<string> {
    const isLost = isKind(error, 'browser') && !this.#parts.session.tabs.length;
    if (!isLost || this.#options.page || this.#closing) return messageOf(error);
    await this.#dismantle().catch(ignore);
    if (!this.#closing) this.#parts = this.#assemble();
    this.#lastScreenshot = undefined;
    return LOST;
  }

  #assemble(): ToolboxParts {
    const { page, browser, maxTokens, filter, ...rest } = this.#options;
    const session = page instanceof Session ? page : page ? Session.attach(page) : new Session(browser);
    const perception = new Perception(session, { maxTokens, filter, events: rest.events });
    return { session, perception, executor: new Executor(session, rest) };
  }

  async #dismantle(): Promise<void> {
    const { session, perception, executor } = this.#parts;
    await perception.close();
    // The browser goes first: closing the executor lifts its network policy.
    if (session !== this.#options.page) await session.close();
    await executor.close();
  }
}
