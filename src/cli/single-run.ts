// What `run`, `resume` and `replay` have in common: the agent's options before, and the outcome after.
import type { AgentOptions } from '../agent/create-agent.ts';
import { isOver, type Run } from '../core/run.ts';
import { plural } from '../core/text.ts';
import { duration, spending } from '../report/format.ts';
import { runReport } from '../report/run-report.ts';
import { exitCodeOf } from './exit-codes.ts';
import { checkWritable, write } from './files.ts';
import { withFlagNames } from './flags.ts';
import { agentOptionsOf, withPrompts } from './library-options.ts';
import { loggedEvents } from './logs.ts';
import { shortId, storeOf } from './saved-runs.ts';
import type { Settings } from './settings-schema.ts';
import { showSteps } from './show-steps.ts';
import { print, printJson, printStderr, type TextStyle } from './terminal.ts';

export const STATUS_COLORS: Record<Run['status'], TextStyle> = {
  succeeded: 'green',
  failed: 'red',
  stopped: 'yellow',
  paused: 'yellow',
};

export async function agentOptionsForRun(settings: Settings): Promise<AgentOptions> {
  const { report, json, quiet, logLevel } = settings;
  checkWritable(report);
  const store = storeOf(settings);
  const events = loggedEvents(settings);
  // Pictures would swamp the JSON, and are of no use where nothing keeps them.
  const keepScreenshots = Boolean(report || (store && !json));
  const options = {
    keepScreenshots,
    ...agentOptionsOf(settings),
    store,
    events: quiet || logLevel ? events : showSteps(events),
  };
  return withPrompts(options, settings);
}

/** Prints the answer alone on standard output, and gives the exit code. */
export function printOutcome(run: Run, settings: Settings, isStored = settings.store !== 'none'): number {
  const { status, message, output, steps, usage, durationMs, submitted } = run;
  const { json, quiet, report } = settings;
  if (json) printJson(run);
  else if (status === 'succeeded') output === undefined ? print(message) : printJson(output);
  if (status !== 'succeeded') printStderr([STATUS_COLORS[status], `${status}: `], withFlagNames(message));
  for (const note of run.gathered?.notes ?? []) printStderr(['dim', 'noted: '], note);
  if (report) write(report, runReport(run));
  if (quiet || settings.logLevel) return exitCodeOf(run);

  const id = shortId(run.id);
  const facts = [plural(steps.length, 'step'), duration(durationMs), spending(usage), isStored && `run ${id}`];
  printStderr(status === 'succeeded' ? ['green', 'succeeded '] : '', ['dim', facts.filter(Boolean).join(' · ')]);
  if (status !== 'succeeded' && submitted !== 'no')
    printStderr(`Something ${submitted === 'yes' ? 'was' : 'may have been'} submitted, so a new run could repeat it.`);
  if (isStored && !isOver(run) && steps.length) {
    const answer = run.pending && { question: ' "your answer"', approval: ' allow', takeover: '' }[run.pending.kind];
    printStderr(`To go on, with the same model, policy and store: tabwright resume ${id}${answer ?? ''}`);
  }
  if (report) printStderr(`Report: ${report}`);
  return exitCodeOf(run);
}
