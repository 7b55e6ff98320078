// Every call to a model goes through here, to be checked against the limits, priced, counted and reported.
import { z } from 'zod';
import { abortable, checkSignal } from '../core/deadline.ts';
import { ConfigError, failureOf, messageOf, TabwrightError } from '../core/errors.ts';
import { type Events, emit } from '../core/events.ts';
import type { Model, ModelReply, ModelRequest, ModelUsage, Price } from '../core/model.ts';
import { describeIssues } from '../core/options.ts';
import type { DecideContext } from '../core/planner.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Meter } from '../core/usage.ts';
import { ProviderError, speaksOfOverflow } from '../providers/provider-error.ts';
import { dearestInput, estimateInput, outputBudget } from './budget.ts';
import { said, textOf } from './messages.ts';
import { type Tariff, tariffOf } from './prices.ts';

/** The run that a model call belongs to. */
export type CallContext = Pick<DecideContext, 'signal' | 'meter' | 'runId' | 'purpose'>;

/** The cap on a reply where the limits leave more room, since APIs refuse one that is above the model's own. */
const DEFAULT_REPLY_TOKENS = 8_192;
/** Every model that thinks takes a cap this high. */
const MOST_REPLY_TOKENS = 64_000;

const count = z.number().nonnegative();

const modelReply = z.object({
  text: z.string(),
  calls: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown() })).optional(),
  native: z.object({ source: z.string(), parts: z.array(z.unknown()) }).optional(),
  stop: z.string().optional(),
  model: z.string().optional(),
  // Counts that make no sense would disarm the limits, so they are estimated instead.
  usage: z
    .object({
      inputTokens: count,
      outputTokens: count,
      cachedInputTokens: count.optional(),
      cacheWriteTokens: count.optional(),
    })
    .refine((usage) => (usage.cachedInputTokens ?? 0) + (usage.cacheWriteTokens ?? 0) <= usage.inputTokens)
    .optional()
    .catch(undefined),
});

/** The models of one `Inference`, with their prices and what has been learned of their appetite. */
export class MeteredModels {
  readonly #tariffs = new Map<Model, Promise<Tariff | undefined>>();
  /** How many input tokens a model last counted for each one that was estimated, if that was more. */
  readonly #undercount = new Map<Model, number>();
  /** The caps of models that have used up a lower one by thinking. */
  readonly #raisedCaps = new Map<Model, number>();

  constructor(
    private readonly models: Model[],
    private readonly options: { prices?: Record<string, Price>; events?: Events },
  ) {}

  /** Throws an error of kind `limit`, before calling, when the run cannot afford the call; of kind `model` when it fails. */
  async generate(model: Model, request: ModelRequest, context: CallContext): Promise<ModelReply> {
    const { signal, meter, runId, purpose = 'steps' } = context;
    const estimate = estimateInput(request);
    const maxOutputTokens = await this.#cap(model, estimate, meter);
    checkSignal(signal);

    let started = performance.now();
    const elapsed = (): number => Math.round(performance.now() - started);
    const book = async (reply: ModelReply, usage: ModelUsage): Promise<void> => {
      const answerer = answererOf(model, reply.model);
      const costUsd = (await this.#tariff(answerer))?.(usage);
      const cost = costUsd !== undefined && { costUsd };
      const made = { model: answerer.id, purpose, ...usage, durationMs: elapsed(), ...cost };
      meter?.record(made);
      const stop = reply.calls?.length && (reply.stop ?? 'end') === 'end' ? ('calls' as const) : reply.stop;
      const exchange = { provider: answerer.provider, ...describeExchange(request, reply), ...(stop && { stop }) };
      emit(this.options.events, { type: 'model', ...(runId && { runId }), ...made, ...exchange });
      started = performance.now();
    };
    const onDiscarded: ModelRequest['onDiscarded'] = async ({ model: id, usage }) => {
      if (usage) await book({ text: '', model: id, stop: 'refusal' }, usage);
      else
        await this.#reserve(
          answererOf(model, id),
          { inputTokens: estimate, outputTokens: maxOutputTokens ?? 0 },
          meter,
        );
      // The next attempt has the same cap, so there must be room for all of it.
      await this.#cap(model, estimate, meter, maxOutputTokens);
    };

    const capped = { ...request, ...(maxOutputTokens && { maxOutputTokens }), signal, onDiscarded };
    const reply = await call(model, capped).catch((error) => {
      const failed = { model: model.id, provider: model.provider, purpose, error: failureOf(error) };
      emit(this.options.events, { type: 'model:error', ...(runId && { runId }), ...failed, durationMs: elapsed() });
      throw error;
    });
    const written = estimateTokens(describeExchange(request, reply).reply);
    const usage = reply.usage ?? { inputTokens: estimate, outputTokens: written };
    this.#undercount.set(model, Math.max(1, usage.inputTokens / estimate));
    const wasThinking = reply.stop === 'length' && written < usage.outputTokens / 2;
    if (wasThinking && usage.outputTokens >= DEFAULT_REPLY_TOKENS && usage.outputTokens < MOST_REPLY_TOKENS)
      this.#raisedCaps.set(model, Math.min(4 * usage.outputTokens, MOST_REPLY_TOKENS));
    await book(reply, usage);
    return reply;
  }

  /** The input tokens that the run's remaining dollars would buy, were none of them read from a cache. */
  async affordableInput(model: Model, meter: Meter | undefined): Promise<number> {
    if (!meter || !Number.isFinite(meter.limits.maxCostUsd)) return Number.POSITIVE_INFINITY;
    const tariffs = await this.#requireTariffs([model]);
    const perToken = Math.max(...tariffs.map((tariff) => dearestInput(tariff, 1_000))) / 1_000;
    return meter.left.usd / perToken / (this.#undercount.get(model) ?? 1);
  }

  /** The cap on a reply, if it needs one. Throws when the limits leave no room for `fewestOutputTokens`. */
  async #cap(model: Model, estimate: number, meter?: Meter, fewestOutputTokens?: number): Promise<number | undefined> {
    const raised = this.#raisedCaps.get(model);
    if (!meter) return raised;
    const isPriced = Number.isFinite(meter.limits.maxCostUsd);
    // All of them, so that a missing price comes to light before anything is spent.
    if (isPriced) await this.#requireTariffs(this.models);
    const affordable = outputBudget(meter, {
      model: model.id,
      inputTokens: Math.ceil(estimate * (this.#undercount.get(model) ?? 1)),
      fewestOutputTokens,
      tariffs: isPriced ? await this.#requireTariffs([model]) : [],
    });
    if (affordable === undefined) return raised;
    return Math.min(affordable, Math.max(raised ?? 0, model.replyTokens ?? DEFAULT_REPLY_TOKENS));
  }

  async #reserve(model: Model, usage: ModelUsage, meter: Meter | undefined): Promise<void> {
    meter?.reserve(usage.inputTokens + usage.outputTokens, (await this.#tariff(model))?.(usage) ?? 0);
  }

  #requireTariffs(models: Model[]): Promise<Tariff[]> {
    const required = async (model: Model): Promise<Tariff> => {
      const tariff = await this.#tariff(model);
      if (tariff) return tariff;
      throw new ConfigError(
        `limits.maxCostUsd needs the price of ${model.id}, which is unknown. Give it in dollars, as { prices: { '${model.id}': { inputPerMillion, outputPerMillion } } }, or use limits.maxTokens.`,
      );
    };
    return Promise.all(models.flatMap(withFallbacks).map(required));
  }

  #tariff(model: Model): Promise<Tariff | undefined> {
    const tariff = this.#tariffs.get(model) ?? tariffOf(model, this.options.prices);
    this.#tariffs.set(model, tariff);
    return tariff;
  }
}

function withFallbacks(model: Model): Model[] {
  return [model, ...(model.fallbacks ?? []).flatMap(withFallbacks)];
}

function answererOf(model: Model, id: string | undefined): Model {
  return withFallbacks(model).find((each) => each.id === id) ?? model;
}

/** Of a conversation only the last message is new, and reporting all of it each time would grow with its square. */
function describeExchange(
  { messages, tools }: ModelRequest,
  { text, calls }: ModelReply,
): { prompt: string; reply: string } {
  return {
    prompt: textOf(tools ? messages.slice(-1) : messages),
    reply: textOf([{ ...said('assistant', text), calls }]),
  };
}

/** The error of a caller's own model has only its words to go by. They can do no more than earn it a smaller request. */
function asModelError(model: Model, cause: unknown): TabwrightError {
  if (cause instanceof TabwrightError) return cause;
  const message = messageOf(cause);
  const remedy = speaksOfOverflow(message) ? 'shorten' : /\bimages?\b/i.test(message) ? 'simplify' : undefined;
  return Object.assign(new ProviderError(`${model.id} failed: ${message}`, remedy), { cause });
}

async function call(model: Model, request: ModelRequest): Promise<ModelReply> {
  let reply: unknown;
  try {
    reply = await abortable(Promise.resolve(model.generate(request)), request.signal);
  } catch (cause) {
    checkSignal(request.signal);
    throw asModelError(model, cause);
  }
  const { data, error } = modelReply.safeParse(reply);
  if (error)
    throw new TabwrightError(
      'model',
      `${model.id} must resolve with { text, usage?, stop? }; ${describeIssues(error)}.`,
    );
  return data as ModelReply;
}
