import { EXIT } from '../exit-codes.ts';
import type { CommandHandler } from '../invocation.ts';
import { reach, sessionNames } from '../sessions/socket.ts';
import { print, printJson } from '../terminal.ts';

export const perform: CommandHandler = async ({ settings }) => {
  const open: string[] = [];
  for (const name of sessionNames().sort()) if ((await reach(name))?.destroy()) open.push(name);
  if (settings.json) printJson(open);
  else print(open.join('\n') || 'No session is open.');
  return EXIT.ok;
};
