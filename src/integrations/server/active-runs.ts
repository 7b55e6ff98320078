import { randomUUID } from 'node:crypto';
import { ignore, within } from '../../core/deadline.ts';
import { type ErrorKind, TabwrightError } from '../../core/errors.ts';
import type { AgentEvent, Events } from '../../core/events.ts';
import type { Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { errorResponse, HttpError } from '../../http/http-error.ts';
import type { ConfirmRequest } from '../../safety/confirm.ts';
import { PendingApprovals } from './approvals.ts';
import type { EventFeed } from './event-feed.ts';
import { CONFIRM_MODES, type ConfirmMode, type ServiceSettings } from './options.ts';
import type { Status } from './schemas.ts';

/** What a run is given to work with. */
export interface RunSlot {
  id: string;
  signal: AbortSignal;
}

/** A run that has its place. */
export interface StartedRun<Result> {
  id: string;
  result: Promise<Result>;
  /** Resolves once its first page is open, or else settles with `result`. */
  opened: Promise<unknown>;
}

type Listed = Status['runs'][number];

interface RunPlan extends Omit<Listed, 'id'> {
  id?: string;
  confirm?: ConfirmMode;
  /** If its first page cannot be opened, it is refused and does not count as a run. */
  mustOpen?: boolean;
}

interface ActivityEntry extends Listed, Pick<RunPlan, 'mustOpen'> {
  confirm: ConfirmMode;
  stopping: AbortController;
  ended: Promise<unknown>;
}

const OPENING_FAILURES: Array<ErrorKind | undefined> = ['invalid', 'navigation', 'policy', 'timeout'];

/** Whether a run got no further than trying to open its starting URL. */
export function isFalseStart({ url, steps, error }: Run): boolean {
  return url !== undefined && !steps.length && OPENING_FAILURES.includes(error?.kind);
}

/** The runs in progress: how many there may be, what they wait for, and how they are stopped. */
export class ActiveRuns {
  readonly approvals: PendingApprovals;
  readonly #entries = new Map<string, ActivityEntry>();
  #isClosing = false;

  constructor(
    private readonly settings: ServiceSettings,
    private readonly feed: EventFeed,
    private readonly events: Events,
    readonly onChange: () => void,
  ) {
    this.approvals = new PendingApprovals(onChange);
  }

  get runs(): Listed[] {
    return [...this.#entries.values()].map(({ id, kind, goal, test }) => ({ id, kind, goal, test }));
  }

  get isFull(): boolean {
    return this.#entries.size >= this.settings.maxRuns;
  }

  get isClosing(): boolean {
    return this.#isClosing;
  }

  checkOpen(): void {
    if (this.#isClosing) throw new HttpError('unavailable', 'The service is shutting down.');
  }

  /** Takes a slot at once, or throws. The work goes on whether or not anyone waits for it. */
  start<T>(
    { id = randomUUID(), confirm = 'never', ...about }: RunPlan,
    work: (slot: RunSlot) => Promise<T>,
  ): StartedRun<T> {
    const { maxRuns, confirm: least, agent } = this.settings;
    this.checkOpen();
    if (this.isFull)
      throw new HttpError('busy', `The service does ${plural(maxRuns, 'run')} at a time. Try later, or raise maxRuns.`);
    if (confirm !== 'never' && agent.policy?.confirm)
      throw new HttpError('invalid', "Leave out confirm: this service's own policy.confirm decides what is asked.");

    const stopping = new AbortController();
    const forget = this.feed.remember(id);
    const result = Promise.resolve()
      .then(() => work({ id, signal: stopping.signal }))
      .catch((cause) => {
        this.feed.publish({ type: 'rejected', runId: id, error: errorResponse(cause).body.error });
        throw cause;
      })
      .finally(() => {
        forget();
        this.#entries.delete(id);
        this.onChange();
      });
    const strictest = CONFIRM_MODES.indexOf(confirm) > CONFIRM_MODES.indexOf(least) ? confirm : least;
    this.#entries.set(id, { id, ...about, confirm: strictest, stopping, ended: result.catch(ignore) });
    this.onChange();
    return { id, result, opened: this.#firstPage(id, result) };
  }

  /** Whether a run that has just ended is one that had to open its first page, and could not. */
  refuses(run: Run): boolean {
    return Boolean(this.#entries.get(run.id)?.mustOpen) && isFalseStart(run);
  }

  needsPerson({ runId = '', risk }: ConfirmRequest): boolean {
    const mode = this.#entries.get(runId)?.confirm ?? this.settings.confirm;
    return mode === 'always' || (mode === 'risky' && risk !== 'none');
  }

  /** Resolves, once they have ended, with the ids of those that were in progress. */
  async stop(ids: Array<string | undefined>, reason: string): Promise<string[]> {
    const entries = [...this.#entries.values()].filter(({ id }) => ids.includes(id));
    for (const { stopping } of entries) stopping.abort(new TabwrightError('aborted', reason));
    await Promise.all(entries.map(({ ended }) => ended));
    return entries.map(({ id }) => id);
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    const reason = 'The service was shut down.';
    // Nobody can answer these any more.
    void this.stop(
      this.approvals.waiting.map(({ runId }) => runId),
      reason,
    );
    await within(this.settings.shutdownMs, Promise.all([...this.#entries.values()].map(({ ended }) => ended)));
    await this.stop([...this.#entries.keys()], reason);
  }

  #firstPage(id: string, result: Promise<unknown>): Promise<unknown> {
    const opened = new Promise((resolve, reject) => {
      const hear = ({ runId }: AgentEvent): unknown => runId === id && resolve(undefined);
      this.events.on('observation', hear);
      result.then(resolve, reject).finally(() => this.events.off('observation', hear));
    });
    // Few callers wait for it.
    opened.catch(ignore);
    return opened;
  }
}
