import { abortable, ignore } from '../../core/deadline.ts';
import { serveMcp } from '../../integrations/mcp/serve.ts';
import { EXIT } from '../exit-codes.ts';
import type { CommandHandler } from '../invocation.ts';
import { confirmModeOf, toolOptionsOf } from '../library-options.ts';
import { loggedEvents } from '../logs.ts';
import { print, printStderr } from '../terminal.ts';

export const perform: CommandHandler = async ({ settings, signal }) => {
  const { http, port, host, allowedHosts, corsOrigins } = settings;
  const server = await serveMcp({
    ...toolOptionsOf(settings),
    events: loggedEvents(settings),
    confirm: confirmModeOf(settings),
    ...((http ?? port !== undefined) && { http: { port, host, allowedHosts, corsOrigins } }),
  });
  // A token of the user's own is kept out of the logs.
  const access = process.env.TABWRIGHT_TOKEN?.trim() ? [] : [`Token: ${server.token}`];
  if (server.url) print([`Listening on ${server.url}`, ...access].join('\n'));
  else if (process.stdin.isTTY)
    printStderr('Waiting for an MCP client on standard input. A client usually starts this command itself.');
  await abortable(server.closed, signal).catch(ignore);
  await server.close();
  return EXIT.ok;
};
