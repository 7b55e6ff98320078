/** What a run spent on models. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  calls: number;
  /** Absent when a price is unknown. */
  costUsd?: number;
}

/** Counts the model calls of one run. */
export class Meter {
  readonly usage: Usage = { inputTokens: 0, outputTokens: 0, calls: 0 };

  record(call: { inputTokens: number; outputTokens: number }): void {
    this.usage.inputTokens += call.inputTokens;
    this.usage.outputTokens += call.outputTokens;
    this.usage.calls++;
  }
}
