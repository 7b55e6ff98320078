// What a call asks for, and how that is stored and read back.
import { z } from 'zod';
import { toJsonSchema } from '../actions/json-schema.ts';
import { parseOutput } from '../actions/output.ts';
import type { Redactor } from '../browser/redactor.ts';
import { newProgress, type Progress } from '../checkpoint/progress.ts';
import { ConfigError } from '../core/errors.ts';
import type { EarlierRun } from '../core/planner.ts';
import type { Run } from '../core/run.ts';
import { quote } from '../core/text.ts';
import type { ResumeOptions, RunOptions } from './options.ts';

export interface Brief extends Omit<RunOptions, 'id' | 'followUp'> {
  runId: string;
  goal: string;
  earlier: EarlierRun[];
  /** Set for an `assert`. */
  claim?: string;
}

export function progressFor({ limits, earlier, output }: Brief): Progress {
  return { ...newProgress(), limits, earlier, output: output && tolerantly(() => toJsonSchema(output)) };
}

/** A zod schema cannot be stored. One that is not given again is rebuilt from its JSON Schema, without its transforms. */
export function briefFor(run: Run, progress: Progress, options: Omit<ResumeOptions, 'from'>): Brief {
  const { id: runId, goal, url, variables, strategy, claim } = run;
  const stored = progress.output;
  const output = options.output ?? (stored && tolerantly(() => z.fromJSONSchema(stored)));
  const limits = { ...progress.limits, ...options.limits };
  return { ...options, runId, goal, url, variables, strategy, claim, output, limits, earlier: progress.earlier ?? [] };
}

/** An id names one piece of work. Returning another's result would hide that this one was never done. */
export function checkSameWork(run: Run, brief: Brief, redactor: Redactor): void {
  const workOf = ({ goal, variables = {} }: Brief | Run): string =>
    JSON.stringify([redactor.hide(goal), Object.entries(redactor.hide(variables)).sort()]);
  if (workOf(run) === workOf(brief)) return;
  const other = run.goal === brief.goal ? 'this goal with other variables' : `the goal ${quote(run.goal)}`;
  throw new ConfigError(`The store already has a run ${quote(run.id)}, for ${other}. Use another id, or deleteRun().`);
}

/** A stored output went through JSON, so it is read again from what the planner gave. */
export function withOutput(run: Run, schema: z.ZodType | undefined): Run {
  if (run.status !== 'succeeded' || !schema) return run;
  const output = tolerantly(() => parseOutput(schema, run.steps.at(-1)?.results.at(-1)?.data) ?? null);
  if (output !== undefined) return { ...run, output };
  throw new ConfigError(
    `The stored output of run ${quote(run.id)} does not fit this schema. Use another id, or deleteRun().`,
  );
}

function tolerantly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
