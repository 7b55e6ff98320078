/** What a run spent on models. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  calls: number;
  /** Absent when a price is unknown. */
  costUsd?: number;
}

export type Purpose = 'steps' | 'scripts' | 'recovery' | 'extraction';

/** Bounds on what one call may spend. */
export interface SpendingLimits {
  /** Input and output tokens together. */
  maxTokens?: number;
  maxCostUsd?: number;
}

/** Counts the model calls of one run. */
export class Meter {
  /** `usage` is what a resumed run had spent already; the limits count from now. */
  constructor(
    readonly limits: SpendingLimits = {},
    readonly usage: Usage = { inputTokens: 0, outputTokens: 0, calls: 0 },
  ) {}

  record(call: { inputTokens: number; outputTokens: number }): void {
    this.usage.inputTokens += call.inputTokens;
    this.usage.outputTokens += call.outputTokens;
    this.usage.calls++;
  }
}
