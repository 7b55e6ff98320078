import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { z } from 'zod';
import { MOST_EARLIER_RUNS, type RunOptions } from '../../agent/options.ts';
import type { Answer } from '../../agent/resume.ts';
import { deleteRun } from '../../checkpoint/progress.ts';
import type { ActionResult, AnyAction } from '../../core/action.ts';
import { ignore } from '../../core/deadline.ts';
import { messageOf } from '../../core/errors.ts';
import type { Observation } from '../../core/observation.ts';
import type { Run } from '../../core/run.ts';
import { HttpError } from '../../http/http-error.ts';
import { readEach } from '../../store/records.ts';
import { loadRun } from '../../store/runs.ts';
import type { RunSlot, StartedRun } from './active-runs.ts';
import { CONFIRM_MODES, type ConfirmMode } from './options.ts';
import { RecordCollection } from './record-collection.ts';
import type { Status } from './schemas.ts';
import { requireModel, ServiceContext, type SharedServiceParts } from './service-context.ts';
import { stopPausedRun } from './stop-paused-run.ts';

export const messageSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  createdAt: z.string(),
  role: z.enum(['user', 'assistant']),
  text: z.string(),
  runId: z.string(),
  status: z.string().optional(),
  confirm: z.enum(CONFIRM_MODES).optional().describe('What the message asked for'),
  downloads: z.array(z.string()).optional().describe("The names of the run's files, in order"),
});
export type ChatMessage = z.output<typeof messageSchema>;

export interface ChatRequest extends Pick<RunOptions, 'url' | 'variables' | 'output' | 'strategy' | 'verify'> {
  message: string;
  confirm?: ConfirmMode;
  /** The id of the question that it answers, or `null` for a new goal. */
  answers?: string | null;
  /** A goal whose first page cannot be opened is refused, and leaves no run and no message. */
  mustOpen?: boolean;
}

type Question = NonNullable<Status['question']> & { confirm?: ConfirmMode };

const STOPPED = 'Stopped by the user.';

/** One person's talk with one browser. Each message is a run that knows of those before it. */
export class Conversation {
  readonly history: RecordCollection<ChatMessage>;
  #service: Promise<ServiceContext> | undefined;
  readonly #acting = pLimit(1);
  #asking: Question | undefined;
  #restored: Promise<void> | undefined;
  #lastWritten = 0;

  constructor(private readonly shared: SharedServiceParts) {
    this.history = new RecordCollection(shared.settings.store, { name: 'message', version: 1, schema: messageSchema });
  }

  get status(): Pick<Status, 'initialized' | 'question'> {
    const asking = this.#asking;
    return {
      initialized: Boolean(this.#service),
      question: asking && { id: asking.id, runId: asking.runId, text: asking.text },
    };
  }

  /** Finds the question, if any, that was waiting when the service last ran. Await it before anything else. */
  restore(): Promise<void> {
    this.#restored ??= this.#findQuestion().catch((error) => {
      this.#restored = undefined;
      throw error;
    });
    return this.#restored;
  }

  /** Starts a run; or, when the last is waiting for an answer, goes on with that. */
  say({ answers, mustOpen, ...request }: ChatRequest): StartedRun<Run> {
    const { settings, activity } = this.shared;
    requireModel(settings, 'Chat');
    if (answers && answers !== this.#asking?.id)
      throw new HttpError('conflict', 'That question is no longer waiting: it was answered, or its run was stopped.');
    this.#checkIdle();
    // An answer has no starting address, so a message with one is a new goal.
    const answered = answers || (answers === undefined && !request.url) ? this.#asking : undefined;
    const { message: goal, confirm = answered?.confirm } = request;
    return activity.start({ id: answered?.runId, kind: 'chat', goal, confirm, mustOpen }, async (slot) => {
      if (answered) this.#asking = undefined;
      else await this.#dropQuestion('A new goal was given before its question was answered.');
      await this.#acting(ignore);
      const said = await this.#write({ role: 'user', text: goal, runId: slot.id, confirm });
      const run = await this.#run(request, slot, Boolean(answered)).catch(async (error) => {
        // The run was not taken up, so its question still waits.
        this.#asking = answered;
        if (mustOpen) await this.history.delete(said.id);
        else await this.#write({ role: 'assistant', text: messageOf(error), runId: slot.id, status: 'rejected' });
        throw error;
      });
      if (activity.refuses(run)) {
        await Promise.all([this.history.delete(said.id), deleteRun(settings.store, run.id)]);
        throw new HttpError('failed', run.message);
      }
      this.#asking = questionOf(run, confirm);
      await this.#reply(run);
      return run;
    });
  }

  /** Stops a run, by default the conversation's, whether it is at work or waits for an answer. Gives the ids of those stopped. */
  async stop(runId?: string): Promise<string[]> {
    const { activity } = this.shared;
    const id = runId ?? activity.runs.find(({ kind }) => kind === 'chat')?.id ?? this.#asking?.runId;
    const stopped = await activity.stop([id], STOPPED);
    if (!id || id !== this.#asking?.runId) return stopped;
    await this.#dropQuestion(STOPPED);
    return [id];
  }

  /** A caller's own action. These wait for each other, but not for a run. */
  act(action: AnyAction): Promise<ActionResult & { observation?: Observation }> {
    return this.#inTurn(async () => {
      const { executor, perception } = await this.#open();
      const result = await executor.execute(action);
      return { ...result, observation: await perception.observe().catch(ignore) };
    });
  }

  /** During a run it gives what the run last saw, since looking anew would change what the ids stand for. */
  async look(screenshot: boolean): Promise<Observation> {
    const { seen, perception } = await this.#open();
    if (this.#running && seen) return { ...seen, screenshot: screenshot ? seen.screenshot : undefined };
    return perception.observe({ screenshot: screenshot && 'plain' });
  }

  /** The site that the browser is at, if any. It starts no browser. */
  async url(): Promise<string | undefined> {
    const url = (await this.#service?.catch(ignore))?.url;
    return url?.startsWith('http') ? url : undefined;
  }

  async initialize(fresh: boolean): Promise<void> {
    if (fresh) await this.#inTurn(() => this.close());
    await this.#open();
  }

  /** Forgets what was said. The browser stays where it is. */
  clear(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#dropQuestion('The conversation was cleared before its question was answered.');
      await this.history.clear();
      this.shared.activity.onChange();
    });
  }

  async close(): Promise<void> {
    const service = this.#service;
    this.#service = undefined;
    await (await service?.catch(ignore))?.close();
  }

  get #running(): boolean {
    return this.shared.activity.runs.some(({ kind }) => kind === 'chat');
  }

  #checkIdle(): void {
    if (this.#running)
      throw new HttpError('conflict', 'A run is using the browser. Wait for it, or end it with POST /api/chat/stop.');
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    this.#checkIdle();
    return this.#acting(work);
  }

  async #run(
    { message, confirm: _, ...options }: ChatRequest,
    { id, signal }: RunSlot,
    isAnswer: boolean,
  ): Promise<Run> {
    const { settings, feed } = this.shared;
    const context = await this.#open();
    const resume = (paused: Run, answer: Answer): Promise<Run> => {
      feed.publish({ type: 'resumed', runId: id, run: paused });
      return context.agent.resume(id, answer, { signal });
    };
    const paused = isAnswer && (await loadRun(settings.store, id));
    if (isAnswer && !paused)
      throw new HttpError('not_found', 'The run that asked has been deleted. Stop it, and start anew.');
    let run = await (paused
      ? resume(paused, message)
      : context.agent.run(message, { ...options, id, signal, followUp: await this.#runsBefore(id) }));
    // An action that the policy put off, or that might send something twice.
    while (run.pending?.kind === 'approval') {
      const verdict = await context.askApproval({ ...run.pending, runId: id }, signal).catch(ignore);
      if (!verdict) break;
      run = await resume(run, verdict);
    }
    // A run that was stopped while it waited, or before it was taken up again, is still stored as paused.
    return (signal.aborted && (await stopPausedRun(this.shared, id, messageOf(signal.reason)))) || run;
  }

  /** The model is told of what the page shows: the history outlasts a browser and a restart, and has no refused goal. */
  async #runsBefore(id: string): Promise<Run[]> {
    const { items } = await this.history.list();
    const ids = [...new Set(items.map(({ runId }) => runId))].filter((each) => each !== id).slice(-MOST_EARLIER_RUNS);
    return (await readEach(ids, (each) => loadRun(this.shared.settings.store, each))).items;
  }

  async #findQuestion(): Promise<void> {
    const { items } = await this.history.list();
    const last = items.findLast(({ role }) => role === 'user');
    const run = last && (await loadRun(this.shared.settings.store, last.runId).catch(ignore));
    this.#asking = run && questionOf(run, last?.confirm);
  }

  async #dropQuestion(reason: string): Promise<void> {
    const asking = this.#asking;
    if (!asking) return;
    this.#asking = undefined;
    const run = await stopPausedRun(this.shared, asking.runId, reason);
    if (run) await this.#reply(run);
    else this.shared.activity.onChange();
  }

  /** Starts the browser on first use, and again if it has gone. */
  async #open(): Promise<ServiceContext> {
    const { activity } = this.shared;
    if (!this.#service) activity.checkOpen();
    this.#service ??= ServiceContext.open(this.shared);
    const opening = this.#service;
    const service = await opening.catch(ignore);
    if (service?.isAlive) return service;
    if (this.#service === opening) await this.close();
    return service ? this.#open() : opening;
  }

  async #reply(run: Run): Promise<void> {
    const downloads = run.downloads.length && !run.pending ? run.downloads.map(({ filename }) => filename) : undefined;
    await this.#write({ role: 'assistant', text: replyOf(run), runId: run.id, status: run.status, downloads });
  }

  async #write(content: Omit<ChatMessage, 'version' | 'id' | 'createdAt'>): Promise<ChatMessage> {
    // Their times are their order, so no two may have the same.
    this.#lastWritten = Math.max(Date.now(), this.#lastWritten + 1);
    const createdAt = new Date(this.#lastWritten).toISOString();
    const message: ChatMessage = { version: 1, id: randomUUID(), createdAt, ...content };
    await this.history.put(message);
    this.shared.activity.onChange();
    return message;
  }
}

/** What the agent says when a run ends or pauses. */
export function replyOf({ pending, message }: Run): string {
  return pending?.kind === 'question' ? pending.question : message;
}

/** Each question of a run has an id of its own, so that a late answer cannot be taken for the next. */
function questionOf({ id, resumes = 0, pending }: Run, confirm: ConfirmMode | undefined): Question | undefined {
  return pending?.kind === 'question'
    ? { id: `${id}:${resumes}`, runId: id, text: pending.question, confirm }
    : undefined;
}
