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
import { estimateInput, outputBudget } from './budget.ts';
import { textOf } from './messages.ts';
import { type Tariff, tariffOf } from './prices.ts';

/** The run that a model call belongs to. */
export type CallContext = Pick<DecideContext, 'signal' | 'meter' | 'runId' | 'purpose'>;

const count = z.number().nonnegative();

const modelReply = z.object({
  text: z.string(),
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

/** The models of one `Inference`, with their prices and what has been learned of their tokenizers. */
export class MeteredModels {
  readonly #tariffs = new Map<Model, Promise<Tariff | undefined>>();
  /** How many input tokens a model last counted for each one that was estimated, if that was more. */
  readonly #undercount = new Map<Model, number>();

  constructor(
    private readonly models: Model[],
    private readonly options: { prices?: Record<string, Price>; events?: Events },
  ) {}

  /** Throws an error of kind `limit`, before calling, when the run cannot afford the call; of kind `model` when it fails. */
  async generate(model: Model, request: ModelRequest, context: CallContext): Promise<ModelReply> {
    const { signal, meter, runId, purpose = 'steps' } = context;
    const estimate = estimateInput(request);
    const maxOutputTokens = meter && (await this.#allowance(model, estimate, meter));
    checkSignal(signal);

    const started = performance.now();
    const elapsed = (): number => Math.round(performance.now() - started);
    const capped = { ...request, ...(maxOutputTokens && { maxOutputTokens }), signal };
    const reply = await call(model, capped).catch((error) => {
      const failed = { model: model.id, provider: model.provider, purpose, error: failureOf(error) };
      emit(this.options.events, { type: 'model:error', ...(runId && { runId }), ...failed, durationMs: elapsed() });
      throw error;
    });
    const durationMs = elapsed();

    const usage: ModelUsage = reply.usage ?? { inputTokens: estimate, outputTokens: estimateTokens(reply.text) };
    this.#undercount.set(model, Math.max(1, usage.inputTokens / estimate));
    const answerer = withFallbacks(model).find(({ id }) => id === reply.model) ?? model;
    const costUsd = (await this.#tariff(answerer))?.(usage);
    const made = { model: answerer.id, purpose, ...usage, durationMs, ...(costUsd !== undefined && { costUsd }) };
    meter?.record(made);
    const exchange = { provider: answerer.provider, prompt: textOf(request.messages), reply: reply.text };
    emit(this.options.events, { type: 'model', ...(runId && { runId }), ...made, ...exchange });
    return reply;
  }

  async #allowance(model: Model, estimate: number, meter: Meter): Promise<number | undefined> {
    const capped = Number.isFinite(meter.limits.maxCostUsd);
    // All of them, so that a missing price comes to light before anything is spent.
    if (capped) await this.#requireTariffs(this.models);
    const inputTokens = Math.ceil(estimate * (this.#undercount.get(model) ?? 1));
    return outputBudget(meter, {
      model: model.id,
      inputTokens,
      tariffs: capped ? await this.#requireTariffs([model]) : [],
    });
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

async function call(model: Model, request: ModelRequest): Promise<ModelReply> {
  let reply: unknown;
  try {
    reply = await abortable(Promise.resolve(model.generate(request)), request.signal);
  } catch (cause) {
    checkSignal(request.signal);
    throw cause instanceof TabwrightError
      ? cause
      : new TabwrightError('model', `${model.id} failed: ${messageOf(cause)}`, { cause });
  }
  const { data, error } = modelReply.safeParse(reply);
  if (error)
    throw new TabwrightError(
      'model',
      `${model.id} must resolve with { text, usage?, stop? }; ${describeIssues(error)}.`,
    );
  return data as ModelReply;
}
