import type { CDPSession } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import { causeOf, TabwrightError } from '../core/errors.ts';
import type { Call, CallOutcome } from './in-page/call-all.ts';
import type * as InPage from './in-page/index.ts';
import inPageSource from './in-page/index.ts?page';
import type * as Timers from './in-page/timers.ts';
import timersSource from './in-page/timers.ts?page';

type PageApi = typeof InPage;
type TimersApi = typeof Timers;
type Result<Call extends (...args: never[]) => unknown> = Promise<Awaited<ReturnType<Call>>>;

/** What a world needs of its tab. */
export interface FrameHost {
  readonly page: { url(): string };
  /** Stops waiting for `work` when a dialog opens, the tab goes or `ms` pass. */
  guard<T>(work: Promise<T>, ms?: number): Promise<T>;
  /** How long an action that is in progress waits for this document. */
  patienceFor(frame: FrameContext): number | undefined;
}

interface Handles {
  contextId: number;
  api: string;
  /** These three are in the page's own world. */
  document: string;
  window: string;
  timers: string;
}

type Argument = { value: unknown } | { objectId: string };

const CONTEXT_GONE =
  /Cannot find context|context was destroyed|Could not find object|target navigated or closed|No frame|Invalid remote object|has been closed|same JavaScript world/;
const FRAME_PATIENCE_MS = 4_000;
/** A document that has not answered the last call is given only a moment for the next. */
const STALLED_PATIENCE_MS = 500;

/** One document, seen from an isolated world: the page can neither see this code nor replace what it uses. */
export class FrameContext {
  /** False once the document has gone. */
  alive = true;
  #handles: Promise<Handles> | undefined;
  #stalled = false;
  /** Calls that are about to go out together. */
  #gathering: { calls: Call[]; answers: Promise<unknown> } | undefined;
  /** Clean-up that is waiting for a message to go with. */
  readonly #trailing: Call[] = [];

  constructor(
    readonly tab: FrameHost,
    readonly cdp: CDPSession,
    readonly frameId: string,
    /** The frame element that holds this document. */
    readonly owner?: { frame: FrameContext; key: number },
  ) {}

  /** It has not answered the last call. */
  get isStalled(): boolean {
    return this.#stalled;
  }

  /** Calls one of the functions in `in-page`. Calls that are made together share one protocol message. */
  call<Name extends keyof PageApi>(name: Name, ...args: Parameters<PageApi[Name]>): Result<PageApi[Name]> {
    return this.#gather({ name, args: args.map((value) => ({ value })) }) as Result<PageApi[Name]>;
  }

  /** For clean-up that nothing waits for. It goes ahead of the next call, or by itself if none is made at once. */
  callSoon(name: keyof PageApi): void {
    this.#trailing.push({ name, args: [] });
    setImmediate(() => {
      for (const call of this.#trailing.splice(0)) this.#gather(call).catch(ignore);
    });
  }

  /** Calls a function in `in-page` that answers when something happens, however long that takes. */
  async awaited<Name extends keyof PageApi>(name: Name): Result<PageApi[Name]> {
    const { api } = await this.ask(async (handles) => handles);
    return (await this.invoke(api, name, [])).value as Awaited<Result<PageApi[Name]>>;
  }

  /** Calls one of the functions in `in-page/timers`, in the page's own world. */
  timers<Name extends keyof TimersApi>(name: Name, ...args: Parameters<TimersApi[Name]>): Result<TimersApi[Name]> {
    return this.#valueOf('timers', name, args) as Result<TimersApi[Name]>;
  }

  /** Runs protocol calls against this document, under the tab's guard. */
  async ask<T>(calls: (handles: Handles) => Promise<T>): Promise<T> {
    if (!this.alive) throw new TabwrightError('stale', 'The page changed under the action.');
    // The calls are sent even while a dialog is open, so that clean-up runs as soon as it closes.
    this.#handles ??= this.#install();
    const work = this.#handles.then(calls).finally(() => {
      this.#stalled = false;
    });
    try {
      const idlePatience = this.#stalled ? STALLED_PATIENCE_MS : this.owner && FRAME_PATIENCE_MS;
      return await this.tab.guard(work, this.tab.patienceFor(this) ?? idlePatience);
    } catch (cause) {
      if (cause instanceof TabwrightError) {
        this.#stalled ||= cause.kind === 'timeout';
        throw cause;
      }
      if (!CONTEXT_GONE.test(causeOf(cause))) throw cause;
      this.alive = false;
      throw new TabwrightError('stale', 'The page changed under the action.', { cause });
    }
  }

  /** With a `group`, the result stays in the page and its handle is returned; release the group afterwards. */
  async invoke(
    objectId: string,
    name: string,
    args: Argument[],
    group?: string,
  ): Promise<{ value?: unknown; objectId?: string }> {
    const { result, exceptionDetails } = await this.cdp.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: `function(...args){return this.${name}(...args)}`,
      arguments: args,
      awaitPromise: true,
      ...(group ? { objectGroup: group } : { returnByValue: true }),
    });
    if (!exceptionDetails) return result;
    throw errorFrom(exceptionDetails.exception?.description ?? exceptionDetails.text);
  }

  release(objectGroup: string): void {
    this.cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignore);
  }

  async #gather(call: Call): Promise<unknown> {
    if (!this.#gathering) {
      const calls = this.#trailing.splice(0);
      queueMicrotask(() => {
        this.#gathering = undefined;
      });
      this.#gathering = { calls, answers: this.#valueOf('api', 'callAll', [calls]) };
    }
    const { calls, answers } = this.#gathering;
    const index = calls.push(call) - 1;
    const { value, thrown } = ((await answers) as CallOutcome[])[index] ?? {};
    if (thrown !== undefined) throw errorFrom(thrown);
    return value;
  }

  #valueOf(module: 'api' | 'timers', name: string, values: unknown[]): Promise<unknown> {
    const args = values.map((value) => ({ value }));
    return this.ask(async (handles) => (await this.invoke(handles[module], name, args)).value);
  }

  async #install(): Promise<Handles> {
    const { cdp, frameId } = this;
    // Frames that shared a world would share DOM wrappers too, and `instanceof` would fail across them.
    const worldName = `tabwright ${frameId}`;
    const { executionContextId: contextId } = await cdp.send('Page.createIsolatedWorld', { frameId, worldName });
    const handleOf = async (expression: string): Promise<string> =>
      (await cdp.send('Runtime.evaluate', { expression, contextId })).result.objectId ?? '';
    const [api, isolated] = await Promise.all([handleOf(inPageSource), handleOf('document')]);
    const { backendNodeId } = (await cdp.send('DOM.describeNode', { objectId: isolated })).node;
    const document = (await cdp.send('DOM.resolveNode', { backendNodeId })).object.objectId ?? '';
    const [window, timers] = await Promise.all([
      this.#inPage(document, 'window'),
      this.#inPage(document, timersSource),
    ]);
    return { contextId, api, document, window, timers };
  }

  async #inPage(objectId: string, expression: string): Promise<string> {
    const functionDeclaration = `function(){return ${expression}}`;
    return (await this.cdp.send('Runtime.callFunctionOn', { objectId, functionDeclaration })).result.objectId ?? '';
  }
}

function errorFrom(description: string): TabwrightError {
  if (description.startsWith('Error: detached')) return new TabwrightError('stale', 'The element left the page.');
  return new TabwrightError(
    description.startsWith('SyntaxError') ? 'invalid' : 'unknown',
    description.split('\n')[0] ?? '',
  );
}
