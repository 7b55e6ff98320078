import { startServer } from '../../integrations/server/listen.ts';
import { EXIT } from '../exit-codes.ts';
import { type CommandHandler, untilAborted } from '../invocation.ts';
import { agentOptionsOf, confirmModeOf } from '../library-options.ts';
import { loggerOf } from '../logs.ts';
import { storeOf } from '../saved-runs.ts';
import { print, warn } from '../terminal.ts';

export const perform: CommandHandler = async ({ settings, signal }) => {
  const { port, host, allowedHosts, corsOrigins, maxRuns, maxBodyBytes, evaluate } = settings;
  const server = await startServer({
    ...agentOptionsOf(settings),
    store: storeOf(settings),
    logger: loggerOf(settings),
    confirm: confirmModeOf(settings),
    port,
    host,
    allowedHosts,
    corsOrigins,
    maxRuns,
    maxBodyBytes,
    maxMemoryMb: settings.maxMemoryMb,
    evaluate,
  });
  // A token of the user's own is kept out of the logs.
  const access = process.env.TABWRIGHT_TOKEN?.trim() ? [] : [`Token: ${server.token}`, `Open ${server.pageUrl}`];
  print([`Listening on ${server.url}`, ...access].join('\n'));
  if (!settings.model) warn('There is no model, so goals cannot be run. Name one with --model.');
  await untilAborted(signal);
  await server.close();
  return EXIT.ok;
};
