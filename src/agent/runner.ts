// Decides whether a call starts a run, goes on with one or returns one, and sets it going.
import type { Checkpoint, Checkpoints } from '../checkpoint/checkpoints.ts';
import { Journal } from '../checkpoint/journal.ts';
import type { Progress } from '../checkpoint/progress.ts';
import { type CheckpointOptions, StepCheckpoints } from '../checkpoint/step-checkpoints.ts';
import { Deadline } from '../core/deadline.ts';
import { ConfigError, type ErrorKind, TabwrightError } from '../core/errors.ts';
import { emit } from '../core/events.ts';
import { isOver, type Limits, type Run } from '../core/run.ts';
import { quote } from '../core/text.ts';
import { Meter } from '../core/usage.ts';
import type { Lease } from '../store/lease.ts';
import { type Answer, checkAnswer } from './answers.ts';
import { type Brief, briefFor, checkSameWork, progressFor, withOutput } from './brief.ts';
import { conduct } from './conduct.ts';
import { type Ending, execute, type LoopParts, loop, type Task } from './loop.ts';
import type { ResumeOptions } from './options.ts';
import { type Resumption, resumeRun } from './resume.ts';
import type { RunStore, StoredRun } from './run-store.ts';

/** What a call wants done with a run that the store knows. */
type Intent = 'new' | 'named' | (StoredRun & { answer?: Answer; from?: Checkpoint });

/** Ends that say nothing about the goal, so that running the same id again goes on from there. */
const CUT_SHORT: Array<ErrorKind | undefined> = ['interrupted', 'aborted', 'browser', 'model', 'navigation', 'store'];
const ASSERT_COMMANDS = ['find', 'read', 'finish'];

export class Runner {
  #current: { task: Task; journal: Journal } | undefined;
  #pausing = new AbortController();

  constructor(
    private readonly parts: LoopParts,
    private readonly shelf: RunStore,
    private readonly checkpoints: Checkpoints,
    private readonly options: { limits?: Limits; checkpoints?: CheckpointOptions },
  ) {
    parts.executor.use((action, next, options) => {
      const current = this.#current;
      return current && options.runId === current.task.runId
        ? current.journal.middleware(action, next, options)
        : next();
    });
  }

  /** Call as soon as a call is made, so that a `pause` that comes straight after it is not lost. */
  ready(): void {
    this.#pausing = new AbortController();
  }

  pause(): void {
    this.#pausing.abort(new TabwrightError('paused', 'The run was paused.'));
  }

  start(brief: Brief, isNamed: boolean): Promise<Run> {
    return this.#call(brief, isNamed && this.shelf.isDurable ? 'named' : 'new');
  }

  async resume(runId: string, answer: Answer | undefined, { from: fromId, ...options }: ResumeOptions): Promise<Run> {
    const stored = await this.shelf.need(runId);
    const from = fromId === undefined ? undefined : await this.checkpoints.get(fromId);
    if (from && from.runId !== runId)
      throw new ConfigError(
        `The checkpoint ${quote(from.id)} is not one of run ${quote(runId)}; see checkpoints.list(runId).`,
      );
    if (!isOver(stored.run) || from) checkAnswer(this.parts.executor, from ? undefined : stored.run.pending, answer);
    const output = options.output ?? this.shelf.schemaOf(runId);
    if (isOver(stored.run) && !from) return this.#returned(stored.run, output);
    return this.#call(briefFor(stored.run, stored.progress, { ...options, output }), { ...stored, answer, from });
  }

  async #call(brief: Brief, intent: Intent): Promise<Run> {
    const { timeoutMs } = { ...this.options.limits, ...brief.limits };
    const expired = (): TabwrightError =>
      new TabwrightError('limit', `Stopped at the limit of ${timeoutMs} ms. Raise limits.timeoutMs to allow more.`);
    const deadline = new Deadline(timeoutMs, expired, brief.signal);
    const asked = typeof intent === 'object' ? intent : undefined;
    let lease: Lease | undefined;
    let stored: StoredRun | undefined;
    try {
      try {
        lease = await this.shelf.claim(brief.runId, intent !== 'new', deadline.signal);
        if (intent !== 'new') stored = await this.shelf.find(brief.runId);
      } catch (obstacle) {
        return await this.#conduct(brief, deadline, { past: asked, obstacle });
      }
      if (!stored) return await this.#conduct(brief, deadline, { lease });
      checkSameWork(stored.run, brief, this.parts.executor.session.redactor);
      // An answer is for the pause that the caller saw, not for one that another caller has brought about since.
      const hasMoved = asked && stored.run.resumes !== asked.run.resumes;
      const goesOn =
        asked && !hasMoved ? asked.from || !isOver(stored.run) : CUT_SHORT.includes(stored.run.error?.kind);
      if (!goesOn) return this.#returned(stored.run, brief.output);
      const past = { ...(!hasMoved && asked), ...stored };
      return await this.#conduct({ ...brief, earlier: stored.progress.earlier ?? [] }, deadline, { lease, past });
    } finally {
      deadline.end();
      await lease?.release();
    }
  }

  #returned(stored: Run, schema: Brief['output']): Run {
    const run = withOutput(stored, schema);
    emit(this.parts.events, { type: 'run:start', runId: run.id, goal: run.goal });
    emit(this.parts.events, { type: 'run:end', runId: run.id, run });
    return run;
  }

  /** With an `obstacle`, the run ends at once for that reason, and nothing is written. */
  async #conduct(
    brief: Brief,
    deadline: Deadline,
    { lease, past, obstacle }: { lease?: Lease; past?: Omit<Resumption, 'displaced'>; obstacle?: unknown },
  ): Promise<Run> {
    const { parts, shelf } = this;
    const progress = past?.progress ?? progressFor(brief);
    const journal = new Journal(parts.executor, shelf.store, progress, lease);
    const task = this.#taskFor(brief, deadline, progress, past?.run);
    const work = async (open: () => Promise<void>): Promise<Ending> => {
      if (obstacle) throw obstacle;
      const displaced = await shelf.occupy(brief.runId, Boolean(past ?? brief.url));
      if (past) await resumeRun(parts.executor, task, { ...past, displaced });
      await open();
      return begin(parts, task, progress);
    };
    this.#current = { task, journal };
    this.checkpoints.scene = () => ({ runId: task.runId, history: task.steps, usage: task.meter.usage });
    try {
      const run = await conduct(parts, { task, journal, past: past?.run, work });
      await shelf.remember(run, progress, brief.output);
      return run;
    } finally {
      this.#current = undefined;
    }
  }

  #taskFor(brief: Brief, deadline: Deadline, progress: Progress, past: Run | undefined): Task {
    const { executor } = this.parts;
    const limits = { ...this.options.limits, ...brief.limits };
    const checkpoints = new StepCheckpoints(this.checkpoints, this.options.checkpoints ?? {}, progress);
    return {
      ...brief,
      goal: executor.session.redactor.hide(brief.goal),
      commands: brief.claim ? ASSERT_COMMANDS : undefined,
      secrets: executor.secretNames,
      limits,
      deadline,
      signal: deadline.signal,
      steps: past?.steps ?? [],
      meter: new Meter(limits, past?.usage, deadline),
      course: { pausing: this.#pausing.signal, progress, checkpoints },
    };
  }
}

async function begin(parts: LoopParts, task: Task, progress: Progress): Promise<Ending> {
  if (task.url && !progress.opened) {
    const { error } = await execute(parts, task, { command: 'navigate', url: task.url }, { opening: true });
    if (error) throw new TabwrightError(error.kind, error.message);
  }
  progress.opened = true;
  return loop(parts, task);
}
