import type { ModelUsage } from './model.ts';

/** What some model calls came to. A count that is absent is zero. */
export interface Spending extends ModelUsage {
  calls: number;
  /** Time spent waiting for models. */
  durationMs?: number;
  /** Absent when the price of any of the calls is unknown. */
  costUsd?: number;
}

export type Purpose = 'steps' | 'scripts' | 'recovery' | 'extraction' | 'verification';

/** What a run spent on models: in all, and broken down. */
export interface Usage extends Spending {
  /** By the id of the model that answered. */
  byModel?: Record<string, Spending>;
  byPurpose?: Partial<Record<Purpose, Spending>>;
}

/** Bounds on what one call may spend. */
export interface SpendingLimits {
  /** Input and output tokens together. */
  maxTokens?: number;
  /** Needs a price for every model. */
  maxCostUsd?: number;
}

/** One finished model call. */
export interface ModelCall extends Omit<Spending, 'calls'> {
  model: string;
  purpose: Purpose;
}

/** Counts the model calls of one run. */
export class Meter {
  readonly #spent = { tokens: 0, usd: 0 };
  readonly #quickestMs = new Map<string, number>();

  /** @internal `usage` is what a resumed run had spent already; the limits count from now. */
  constructor(
    readonly limits: SpendingLimits = {},
    readonly usage: Usage = nothing(),
    private readonly clock?: { readonly remainingMs: number },
  ) {}

  /** @internal What the limits still allow; `Infinity` where there is none. */
  get left(): { tokens: number; usd: number; ms: number } {
    const { maxTokens = Number.POSITIVE_INFINITY, maxCostUsd = Number.POSITIVE_INFINITY } = this.limits;
    return {
      tokens: maxTokens - this.#spent.tokens,
      usd: maxCostUsd - this.#spent.usd,
      ms: this.clock?.remainingMs ?? Number.POSITIVE_INFINITY,
    };
  }

  /** @internal The least time that a call to this model has taken; 0 before the first. */
  quickestMs(model: string): number {
    return this.#quickestMs.get(model) ?? 0;
  }

  /** @internal Counts toward the limits what may have been billed, although no usage was reported for it. */
  reserve(tokens: number, usd: number): void {
    this.#spent.tokens += tokens;
    this.#spent.usd += usd;
  }

  /** @internal */
  record(call: ModelCall): void {
    const { model, purpose, durationMs = 0 } = call;
    const { byModel, byPurpose } = this.usage;
    add(this.usage, call);
    this.usage.byModel = { ...byModel, [model]: add({ ...(byModel?.[model] ?? nothing()) }, call) };
    this.usage.byPurpose = { ...byPurpose, [purpose]: add({ ...(byPurpose?.[purpose] ?? nothing()) }, call) };
    this.#spent.tokens += call.inputTokens + call.outputTokens;
    this.#spent.usd += call.costUsd ?? 0;
    this.#quickestMs.set(model, Math.min(durationMs, this.#quickestMs.get(model) ?? durationMs));
  }
}

/** What was added to a total since it stood at `before`; nothing if no call was made. */
export function spentSince(before: Spending, now: Spending): Spending | undefined {
  if (now.calls === before.calls) return undefined;
  return {
    inputTokens: now.inputTokens - before.inputTokens,
    outputTokens: now.outputTokens - before.outputTokens,
    calls: now.calls - before.calls,
    ...(now.costUsd !== undefined && { costUsd: now.costUsd - (before.costUsd ?? 0) }),
  };
}

function nothing(): Spending {
  return { inputTokens: 0, outputTokens: 0, calls: 0, costUsd: 0 };
}

const COUNTS = ['inputTokens', 'outputTokens', 'cachedInputTokens', 'cacheWriteTokens', 'durationMs'] as const;

function add(total: Spending, call: ModelCall): Spending {
  for (const count of COUNTS) total[count] = (total[count] ?? 0) + (call[count] ?? 0);
  const before = total.calls++ ? total.costUsd : 0;
  if (before === undefined || call.costUsd === undefined) delete total.costUsd;
  else total.costUsd = before + call.costUsd;
  return total;
}
