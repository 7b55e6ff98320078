import { createAgent } from '../../agent/create-agent.ts';
import { ConfigError } from '../../core/errors.ts';
import type { CommandHandler } from '../invocation.ts';
import { limitsOf, NO_MODEL } from '../library-options.ts';
import { findStoredRun } from '../saved-runs.ts';
import { agentOptionsForRun, printOutcome } from '../single-run.ts';

export const perform: CommandHandler = async ({ args: [name = '', answer], settings, signal }) => {
  const { id, steps } = await findStoredRun(name, settings);
  const { model, replay = steps[0]?.decision.source === 'replay' ? 'read-write' : 'off' } = settings;
  if (!model && replay === 'off') throw new ConfigError(NO_MODEL);
  const agent = createAgent({ ...(await agentOptionsForRun(settings)), replay });
  try {
    return printOutcome(await agent.resume(id, answer, { limits: limitsOf(settings), signal }), settings);
  } finally {
    await agent.close();
  }
};
