// An episode played again with the recording of its first run, to see how much replays and whether that is right.
import type { AnyAction } from '../core/action.ts';
import type { Planner } from '../core/planner.ts';
import type { Step } from '../core/step.ts';
import type { Usage } from '../core/usage.ts';
import type { Attempt } from './attempt.ts';

/** It is judged as the first run was, on servers that start afresh. */
export interface SecondRun {
  completed: boolean;
  falseClaim: boolean;
  wrongWrites?: string[];
  actions: number;
  /** Those that came from the recording, and not from the model or the planner. */
  replayedActions: number;
  /** Why it did not all replay: the first run was not recorded, or the replay first stopped here. */
  reason?: string;
  usage: Usage;
}

export function secondRunOf(first: Attempt, second: Attempt): SecondRun {
  const { run, completed, falseClaim, wrongWrites } = second;
  const actionsIn = (steps: Step[]): number => steps.flatMap(({ results }) => results).length;
  const unrecorded = first.run.status !== 'succeeded' && 'Only a run that succeeds is recorded.';
  const reason = unrecorded || (first.replayProblem ?? second.replayProblem);
  return {
    completed,
    falseClaim,
    ...(wrongWrites && { wrongWrites }),
    actions: actionsIn(run.steps),
    replayedActions: actionsIn(run.steps.filter(({ decision }) => decision.source === 'replay')),
    ...(reason && { reason }),
    usage: run.usage,
  };
}

/**
 * Lets an oracle take over from a replay. It keeps its place in its own code, where a model would read the history, so
 * it is first taken through the pages of the replayed steps.
 */
export function followingReplay(oracle: Planner): Planner {
  let followed = 0;
  return {
    async decide(context) {
      const { history = [] } = context;
      // A replay may split a decision over several steps, and stop between them.
      let rest: AnyAction[] = [];
      for (const [index, { observation, decision, results }] of history.entries()) {
        if (index < followed || decision.source !== 'replay') continue;
        if (!rest.length)
          rest = (await oracle.decide({ ...context, observation, history: history.slice(0, index) })).actions;
        rest = rest.slice(results.length);
      }
      followed = history.length;
      return rest.length ? { actions: rest } : oracle.decide(context);
    },
  };
}
