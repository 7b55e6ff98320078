import { createAgent } from '../../agent/create-agent.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Perform } from '../invocation.ts';
import { limitsOf, NO_MODEL } from '../library-options.ts';
import { conclude, prepare } from '../one-run.ts';
import { findStoredRun } from '../saved-runs.ts';

export const perform: Perform = async ({ args: [name = '', answer], settings, signal }) => {
  const { id, steps } = await findStoredRun(name, settings);
  const { model, replay = steps[0]?.decision.source === 'replay' ? 'read-write' : 'off' } = settings;
  if (!model && replay === 'off') throw new ConfigError(NO_MODEL);
  const agent = createAgent({ ...(await prepare(settings)), replay });
  try {
    return conclude(await agent.resume(id, answer, { limits: limitsOf(settings), signal }), settings);
  } finally {
    await agent.close();
  }
};
