// What `act` would do next, decided and not done.
import { hasEffect } from '../actions/commands.ts';
import type { Action, AnyCommand } from '../actions/typed-action.ts';
import { abortable, Deadline } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import { Meter } from '../core/usage.ts';
import { withLines } from '../perception/render.ts';
import type { ObserveActionsOptions } from './options.ts';
import type { RunParts } from './run.ts';

/** Asks for one decision. It is no run, so nothing is stored, recorded or learnt from it. */
export async function proposeActions<Custom extends AnyCommand>(
  { executor, perception, planner, judge, events, limits: agentLimits }: RunParts,
  goal: string,
  { url, variables, limits: callLimits, signal: given }: ObserveActionsOptions,
): Promise<Action<Custom>[]> {
  const limits = { ...agentLimits, ...callLimits };
  const deadline = Deadline.ofCall(limits.timeoutMs, given);
  const { signal } = deadline;
  const { redactor } = executor.session;
  try {
    if (url) {
      const { error } = await executor.execute(
        { command: 'navigate', url },
        { variables, signal, events, opening: true },
      );
      if (error) throw new TabwrightError(error.kind, error.message);
    }
    const deciding = (judge ?? planner).decide({
      goal: redactor.hide(goal),
      observation: withLines(await abortable(perception.observe({ signal }), signal)),
      variables: variables && redactor.hideVariables(variables),
      secrets: executor.secretNames,
      screenshot: async () => (await perception.observe({ screenshot: true, signal })).screenshot,
      meter: new Meter(limits),
      signal,
    });
    const proposed = (await abortable(deciding, signal)).actions.filter((action) => !hasEffect(action, 'speak'));
    // Each is checked against its command's schema, since a caller's planner may propose anything.
    return proposed.map((action) => executor.actions.parse(action) as Action<Custom>);
  } finally {
    deadline.end();
  }
}
