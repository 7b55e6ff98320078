import { abortable, ignore } from '../../core/deadline.ts';
import { serveMcp } from '../../integrations/mcp/serve.ts';
import { EXIT } from '../exit-codes.ts';
import type { CommandHandler } from '../invocation.ts';
import { browserOf, executorOptionsOf } from '../library-options.ts';
import { loggedEvents } from '../logs.ts';
import { printStderr } from '../terminal.ts';

export const perform: CommandHandler = async ({ settings, signal }) => {
  const server = await serveMcp({
    ...executorOptionsOf(settings),
    browser: browserOf(settings),
    events: loggedEvents(settings),
    maxTokens: settings.pageTokens,
    actionTimeoutMs: settings.actionTimeoutMs,
  });
  if (process.stdin.isTTY)
    printStderr('Waiting for an MCP client on standard input. A client usually starts this command itself.');
  await abortable(server.closed, signal).catch(ignore);
  await server.close();
  return EXIT.ok;
};
