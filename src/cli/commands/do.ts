import { ActionSpace } from '../../actions/action-space.ts';
import { EXIT } from '../exit-codes.ts';
import { readText } from '../files.ts';
import type { CommandHandler } from '../invocation.ts';
import { actionFromWords } from '../sessions/action-from-words.ts';
import { askSession } from '../sessions/client.ts';
import { print } from '../terminal.ts';

export const perform: CommandHandler = async (invocation) => {
  const words = invocation.args.filter((word) => word !== undefined);
  // The session says whether `evaluate` is allowed in it.
  const actions = new ActionSpace().with('evaluate').without('finish', 'ask_user');
  if (!words.length) {
    print(actions.describe());
    return EXIT.ok;
  }
  if (words.join() === 'observe') return askSession({ action: { command: 'observe' } }, invocation);
  return askSession({ action: actionFromWords(words.join() === '-' ? [readText('-')] : words, actions) }, invocation);
};
