import { createAgent } from '../../agent/create-agent.ts';
import { ConfigError } from '../../core/errors.ts';
import { flagOf } from '../flags.ts';
import type { CommandHandler } from '../invocation.ts';
import { limitsOf, NO_MODEL, outputSchemaOf } from '../library-options.ts';
import { agentOptionsForRun, printOutcome } from '../single-run.ts';

export const perform: CommandHandler = async (invocation) => {
  const {
    args: [goal = ''],
    settings,
    signal,
  } = invocation;
  const { url, var: variables, strategy, verify, id, model, replay = 'off' } = settings;
  if (!goal.trim())
    throw new ConfigError('The goal is empty. Say what to do, as in: tabwright run "Find the price" --url …');
  if (settings.each) return (await import('../rows/each.ts')).runEach(settings.each, invocation);

  const stray = (['out', 'encoding', 'sheet', 'allowEmpty'] as const).find((name) => settings[name]);
  if (stray) throw new ConfigError(`${flagOf(stray)} goes with --each. To keep one run, use --json or --report.`);
  if (!model && replay === 'off') throw new ConfigError(NO_MODEL);
  if (settings.store === 'none' && replay !== 'off')
    throw new ConfigError('--replay needs a store. Give --store a folder.');
  const output = outputSchemaOf(settings);
  const agent = createAgent(await agentOptionsForRun(settings));
  try {
    const limits = limitsOf(settings);
    return printOutcome(
      await agent.run(goal, { url, variables, strategy, verify, id, output, limits, signal }),
      settings,
    );
  } finally {
    await agent.close();
  }
};
