// The end of a run that a limit cuts short: the planner's warning, and what the caller is left with.
import { hasEffect } from '../actions/commands.ts';
import type { Gathered } from '../core/run.ts';
import type { Step } from '../core/step.ts';
import { plural } from '../core/text.ts';
import type { Meter } from '../core/usage.ts';
import { notesIn } from '../inference/memory.ts';

const WARN_AT_STEPS_LEFT = 3;

/** Says so when any limit leaves only a few steps like the latest. `taken` are the steps of this call. */
export function warnNearLimit(taken: Step[], maxSteps: number, { left }: Meter): string[] {
  const usage = taken.findLast((step) => step.usage)?.usage;
  const meanMs = taken.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0) / taken.length;
  const allowances = [
    maxSteps - taken.length,
    usage && left.tokens / (usage.inputTokens + usage.outputTokens),
    usage?.costUsd && left.usd / usage.costUsd,
    left.ms / meanMs,
  ];
  const steps = Math.max(1, Math.floor(Math.min(...allowances.map((each) => each || Number.POSITIVE_INFINITY))));
  // A short run is not hurried from its start.
  if (steps > WARN_AT_STEPS_LEFT || steps > taken.length / 2) return [];
  return [
    `The run's limits leave about ${plural(steps, 'step')}, counting this one. If that will not reach the goal, note what you have found and what remains to be done: the user gets your notes.`,
  ];
}

/** Nothing if the steps hold no note and no value. */
export function gatheredIn(steps: Step[]): Gathered | undefined {
  const notes = notesIn(steps).map(({ text }) => text);
  const data = steps.flatMap(({ decision, results }) =>
    results.flatMap((result, index) => {
      const action = decision.actions[index];
      return action && hasEffect(action, 'code') && result.data !== undefined ? [result.data] : [];
    }),
  );
  return notes.length || data.length ? { notes, data } : undefined;
}
