// Actions as a caller writes and reads them, where a mistake should not compile.
import type { Locator } from 'playwright-core';
import type { z } from 'zod';
import type { AnyAction, Target } from '../core/action.ts';
import type { COMMANDS, CommandName } from './commands.ts';

/** What `defineAction` gives, as far as an action's type goes. As a type argument, it stands for any command at all. */
export interface AnyCommand {
  name: string;
  schema: z.ZodObject;
}

/** Any action can be asked for its `target`. */
type ActionWith<Name, Fields> = { command: Name } & Fields &
  ('target' extends keyof Fields ? unknown : { target?: undefined });

/** zod gives an object with no fields an index signature, which `command` would not fit. */
type FieldsOf<Schema extends z.ZodObject> = keyof Schema['shape'] extends never ? unknown : z.input<Schema>;

type CustomAction<Custom> = Custom extends AnyCommand
  ? string extends Custom['name']
    ? AnyAction
    : ActionWith<Custom['name'], FieldsOf<Custom['schema']>>
  : never;

/**
 * A command and its fields, such as `{ command: 'type', target: 'e12', text: 'test' }`. It narrows on `command`. Name your
 * own commands as in `Action<typeof search | typeof lookUp>`.
 */
export type Action<Custom extends AnyCommand = never> =
  | { [Name in CommandName]: ActionWith<Name, FieldsOf<(typeof COMMANDS)[Name]['schema']>> }[CommandName]
  | CustomAction<Custom>;

/** An action to do. One whose `Command` is any string came from a model or a record, and is checked only when it is done. */
export type ActionInput<Custom extends AnyCommand, Command extends string> =
  Action<Custom> | (string extends Command ? AnyAction & { command: Command } : never);

/** A built-in action that has a Playwright `Locator` for a target. */
export type LocatorAction<A = Action> = {
  [Field in keyof A]: Target extends A[Field] ? A[Field] | Locator : A[Field];
};
