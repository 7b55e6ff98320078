import { COMMANDS } from '../actions/commands.ts';
import type { AnyAction } from '../core/action.ts';
import type { Failure } from '../core/errors.ts';

/** A model can make up any command. As a label or a span's name, each would become a series of its own. */
export function commandOf(action: AnyAction, error: Failure | undefined): string {
  const command = String(action?.command);
  const mayBeMadeUp = error?.kind === 'invalid' || error?.kind === 'policy' || error?.kind === 'aborted';
  return mayBeMadeUp && !Object.hasOwn(COMMANDS, command) ? 'other' : command;
}
