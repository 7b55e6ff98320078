import type { CDPSession } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import { causeOf, TabwrightError } from '../core/errors.ts';
import type * as InPage from '../in-page/index.ts';
import inPageSource from '../in-page/index.ts?page';
import type * as Timers from '../in-page/timers.ts';
import timersSource from '../in-page/timers.ts?page';

type Functions<Module> = {
  [Name in keyof Module]: Module[Name] extends (...args: never[]) => unknown ? Module[Name] : never;
};
type PageApi = Functions<typeof InPage>;
type TimersApi = Functions<typeof Timers>;

/** What a world needs of its tab. */
export interface WorldHost {
  readonly page: { url(): string };
  /** Stops waiting for `work` when a dialog opens, the tab goes or `ms` pass. */
  guard<T>(work: Promise<T>, ms?: number): Promise<T>;
}

interface Handles {
  contextId: number;
  api: string;
  document: string;
  window: string;
}

type Argument = { value: unknown } | { objectId: string };

const CONTEXT_GONE =
  /Cannot find context|context was destroyed|Could not find object|target navigated or closed|No frame|Invalid remote object|has been closed|same JavaScript world/;
const FRAME_PATIENCE_MS = 4_000;
/** A document that has not answered the last call is given only a moment for the next. */
const STALLED_PATIENCE_MS = 500;

/** One document, seen from an isolated world: the page can neither see this code nor replace what it uses. */
export class World {
  /** False once the document has gone. */
  alive = true;
  #handles: Promise<Handles> | undefined;
  #timers: Promise<string> | undefined;
  #stalled = false;

  constructor(
    readonly tab: WorldHost,
    readonly cdp: CDPSession,
    readonly frameId: string,
    /** The frame element that holds this document. */
    readonly owner?: { world: World; key: number },
  ) {}

  /** Calls one of the functions in `in-page`. */
  call<Name extends keyof PageApi>(
    name: Name,
    ...args: Parameters<PageApi[Name]>
  ): Promise<Awaited<ReturnType<PageApi[Name]>>> {
    return this.ask(
      async ({ api }) =>
        (
          await this.invoke(
            api,
            name,
            args.map((value) => ({ value })),
          )
        ).value,
    );
  }

  /** Calls one of the functions in `in-page/timers`, in the page's own world. */
  timers<Name extends keyof TimersApi>(
    name: Name,
    ...args: Parameters<TimersApi[Name]>
  ): Promise<Awaited<ReturnType<TimersApi[Name]>>> {
    return this.ask(async ({ document }) => {
      this.#timers ??= this.#installTimers(document);
      return (
        await this.invoke(
          await this.#timers,
          name,
          args.map((value) => ({ value })),
        )
      ).value;
    });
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
      return await this.tab.guard(work, this.#stalled ? STALLED_PATIENCE_MS : this.owner && FRAME_PATIENCE_MS);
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
  // biome-ignore lint/suspicious/noExplicitAny: the callers above give the value its type
  async invoke(
    objectId: string,
    name: string,
    args: Argument[],
    group?: string,
  ): Promise<{ value?: any; objectId?: string }> {
    const { result, exceptionDetails } = await this.cdp.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: `function(...args){return this.${name}(...args)}`,
      arguments: args,
      awaitPromise: true,
      ...(group ? { objectGroup: group } : { returnByValue: true }),
    });
    if (!exceptionDetails) return result;
    const description = exceptionDetails.exception?.description ?? exceptionDetails.text;
    if (description.startsWith('Error: detached')) throw new TabwrightError('stale', 'The element left the page.');
    throw new TabwrightError(
      description.startsWith('SyntaxError') ? 'invalid' : 'unknown',
      description.split('\n')[0] ?? '',
    );
  }

  release(objectGroup: string): void {
    this.cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignore);
  }

  async #install(): Promise<Handles> {
    const { executionContextId: contextId } = await this.cdp.send('Page.createIsolatedWorld', {
      frameId: this.frameId,
      worldName: 'tabwright',
    });
    const handleOf = async (expression: string): Promise<string> =>
      (await this.cdp.send('Runtime.evaluate', { expression, contextId })).result.objectId ?? '';
    const [api, document, window] = await Promise.all([
      handleOf(inPageSource),
      handleOf('document'),
      handleOf('window'),
    ]);
    return { contextId, api, document, window };
  }

  async #installTimers(document: string): Promise<string> {
    const { node } = await this.cdp.send('DOM.describeNode', { objectId: document });
    const { object } = await this.cdp.send('DOM.resolveNode', { backendNodeId: node.backendNodeId });
    const functionDeclaration = `function(){return ${timersSource}}`;
    return (
      (await this.cdp.send('Runtime.callFunctionOn', { objectId: object.objectId, functionDeclaration })).result
        .objectId ?? ''
    );
  }
}
