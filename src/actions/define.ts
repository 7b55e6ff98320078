import type { Page } from 'playwright-core';
import { z } from 'zod';
import type { ActionResult, Risk } from '../core/action.ts';
import { aFunction, checkOptions, objectWith } from '../core/options.ts';
import { ZOD_3_FIX } from './standard-schema.ts';
import type { ActionInput } from './typed-action.ts';

/** What a caller's own action is given to work with. */
export interface ActionContext {
  /** The active tab. It is trusted: what is done through it is not checked against the policy. */
  page: Page;
  /** Performs another action, keeping to the policy. */
  execute<Command extends string>(action: ActionInput<never, Command>): Promise<ActionResult>;
  signal: AbortSignal;
}

/** A command: what a model is told about it, and the fields that it takes. */
export interface CommandSpec<Schema extends z.ZodObject = z.ZodObject> {
  /** Lower case, with underscores. */
  name: string;
  /** One line that tells a model when to use it. */
  description: string;
  schema: Schema;
}

/** A command of the caller's own. */
export interface ActionDefinition<Schema extends z.ZodObject = z.ZodObject, Name extends string = string>
  extends CommandSpec<Schema> {
  name: Name;
  /** Default `unknown`, so that `confirmWhen: 'risky'` asks about it. Say `none` for one that only reads. */
  risk?: Risk;
  /** A string becomes the result's message, and anything else its `data`. Throw to fail. */
  run(args: z.output<Schema>, context: ActionContext): unknown;
}

export function isCustom(spec: CommandSpec): spec is ActionDefinition {
  return 'run' in spec;
}

const definition = z.strictObject({
  name: z.string().regex(/^[a-z]\w*$/i, 'use letters, digits and underscores'),
  description: z.string(),
  schema: objectWith('extend', 'a zod object, such as z.object({ text: z.string() })')
    .refine((schema) => schema instanceof z.ZodType, `expected a schema of zod 4. ${ZOD_3_FIX}`)
    .refine(
      (schema) => !('command' in ((schema as Partial<z.ZodObject> | undefined)?.shape ?? {})),
      'a field cannot be called "command"',
    ),
  risk: z.enum(['none', 'unknown', 'submit', 'pay', 'delete', 'upload', 'new-origin']).optional(),
  run: aFunction,
});

/** Makes a command of your own, with typed arguments. Add it with `new ActionSpace().with(action)`. */
export function defineAction<Schema extends z.ZodObject, Name extends string = string>(
  action: ActionDefinition<Schema, Name>,
): ActionDefinition<Schema, Name> {
  checkOptions('defineAction', definition, action);
  return action;
}
