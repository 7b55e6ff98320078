import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { RunOptions } from '../../agent/options.ts';
import type { Action, ActionResult } from '../../core/action.ts';
import { ignore } from '../../core/deadline.ts';
import { messageOf } from '../../core/errors.ts';
import type { Observation } from '../../core/observation.ts';
import type { Run } from '../../core/run.ts';
import type { RunSlot } from './active-runs.ts';
import { HttpError } from './http-error.ts';
import type { ConfirmMode } from './options.ts';
import { RecordCollection } from './record-collection.ts';
import type { Status } from './schemas.ts';
import { requireModel, ServiceContext, type SharedServiceParts } from './service-context.ts';

export const messageSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  createdAt: z.string(),
  role: z.enum(['user', 'assistant']),
  text: z.string(),
  runId: z.string(),
  status: z.string().optional(),
});
type ChatMessage = z.output<typeof messageSchema>;

export interface ChatRequest extends Pick<RunOptions, 'url' | 'variables' | 'output' | 'strategy' | 'verify'> {
  message: string;
  confirm?: ConfirmMode;
}

/** One person's talk with one browser. Each message is a run that knows of those before it. */
export class Conversation {
  readonly history: RecordCollection<ChatMessage>;
  #service: Promise<ServiceContext> | undefined;
  readonly #acting = pLimit(1);
  #asking: { runId: string; text: string; confirm?: ConfirmMode } | undefined;
  #followsUp = false;
  #lastWritten = 0;

  constructor(private readonly shared: SharedServiceParts) {
    this.history = new RecordCollection(shared.settings.store, { name: 'message', version: 1, schema: messageSchema });
  }

  get status(): Pick<Status, 'initialized' | 'question'> {
    const asking = this.#asking;
    return { initialized: Boolean(this.#service), question: asking && { runId: asking.runId, text: asking.text } };
  }

  /** Starts a run; or, when the last is waiting for an answer, goes on with that. */
  say(request: ChatRequest): { id: string; result: Promise<Run> } {
    const { settings, activity } = this.shared;
    requireModel(settings, 'Chat');
    this.#checkIdle();
    // An answer has no starting address, so a message with one is a new goal.
    const asking = request.url ? undefined : this.#asking;
    const about = {
      id: asking?.runId,
      kind: 'chat',
      goal: request.message,
      confirm: request.confirm ?? asking?.confirm,
    } as const;
    return activity.start(about, async (slot) => {
      this.dropQuestion();
      await this.#acting(ignore);
      await this.#write('user', request.message, slot.id);
      const run = await this.#run(request, slot, Boolean(asking)).catch(async (error) => {
        await this.#write('assistant', messageOf(error), slot.id, 'rejected');
        throw error;
      });
      const text = run.pending?.kind === 'question' ? run.pending.question : run.message;
      if (run.pending?.kind === 'question') this.#asking = { runId: run.id, text, confirm: about.confirm };
      await this.#write('assistant', text, run.id, run.status);
      return run;
    });
  }

  /** A caller's own action. These wait for each other, but not for a run. */
  act(action: Action): Promise<ActionResult & { observation?: Observation }> {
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

  /** The next message is then a new goal. */
  dropQuestion(): void {
    this.#asking = undefined;
    this.shared.activity.onChange();
  }

  /** Forgets what was said. The browser stays where it is. */
  clear(): Promise<void> {
    return this.#inTurn(() => {
      this.#followsUp = false;
      this.dropQuestion();
      return this.history.clear();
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
    const { agent } = await this.#open();
    let run = await (isAnswer
      ? agent.resume(id, message, { signal })
      : agent.run(message, { ...options, id, signal, followUp: this.#followsUp }));
    this.#followsUp = true;
    // An action that the policy put off, or that might send something twice.
    while (run.pending?.kind === 'approval') {
      const verdict = await this.shared.activity.approvals.ask({ ...run.pending, runId: id }, signal).catch(ignore);
      if (!verdict) break;
      run = await agent.resume(id, verdict, { signal });
    }
    return run;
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

  #write(role: ChatMessage['role'], text: string, runId: string, status?: string): Promise<void> {
    // Their times are their order, so no two may have the same.
    this.#lastWritten = Math.max(Date.now(), this.#lastWritten + 1);
    const createdAt = new Date(this.#lastWritten).toISOString();
    return this.history.put({ version: 1, id: randomUUID(), createdAt, role, text, runId, status });
  }
}
