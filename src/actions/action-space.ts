import type { z } from 'zod';
import type { AnyAction } from '../core/action.ts';
import { ConfigError, TabwrightError } from '../core/errors.ts';
import type { JsonSchema, Tool } from '../core/model.ts';
import { describeIssues } from '../core/options.ts';
import { closest, quote } from '../core/text.ts';
import { COMMANDS, type CommandName, type CommandTraits, CUSTOM_TRAITS, traitsOf } from './commands.ts';
import { type ActionDefinition, type CommandSpec, defineAction, isCustom } from './define.ts';
import { commandTool, replySchema, type SchemaOptions, signature } from './json-schema.ts';
import { isRecord, repairFields, splitCommand } from './repair.ts';
import type { AnyCommand } from './typed-action.ts';

const BUILT_IN = new Map<string, CommandSpec>(
  Object.entries(COMMANDS).map(([name, spec]) => [name, { name, ...spec }]),
);

/** The commands that can be used. It never changes: `with` and `without` make new ones. */
export class ActionSpace<Custom extends AnyCommand = never> {
  #specs = new Map([...BUILT_IN].filter(([command]) => !traitsOf({ command }).optIn));

  /** Every built-in command but `evaluate`, and any of your own. */
  constructor(actions: Array<Custom & ActionDefinition> = []) {
    for (const action of actions) this.#add(action);
  }

  get names(): string[] {
    return [...this.#specs.keys()];
  }

  /** Adds commands of your own, or built-in ones by name, as in `with('evaluate')`. */
  with<More extends ActionDefinition = never>(...actions: Array<More | CommandName>): ActionSpace<Custom | More> {
    const space = this.only(this.names);
    for (const action of actions) space.#add(action);
    return space;
  }

  without(...names: string[]): ActionSpace<Custom> {
    const unknown = names.find((name) => !this.#specs.has(name) && !BUILT_IN.has(name));
    if (unknown) throw new ConfigError(this.#unknown(unknown));
    return this.only(this.names.filter((name) => !names.includes(name)));
  }

  /** @internal */
  only(names: string[]): ActionSpace {
    const space = new ActionSpace();
    space.#specs = new Map([...this.#specs].filter(([name]) => names.includes(name)));
    return space;
  }

  /** @internal */
  get(name: string): CommandSpec | ActionDefinition | undefined {
    return this.#specs.get(name);
  }

  /** @internal The caller's own definition of the action's command, if it is one of theirs. */
  custom({ command }: Pick<AnyAction, 'command'>): ActionDefinition | undefined {
    const spec = this.#specs.get(command);
    return spec && isCustom(spec) ? spec : undefined;
  }

  /** @internal */
  traitsOf(action: Pick<AnyAction, 'command'>): CommandTraits {
    return this.custom(action) ? CUSTOM_TRAITS : traitsOf(action);
  }

  /**
   * Checks one action, repairing slips such as `"TYPE"` or `target_id`. Throws an error of kind `invalid`, whose message a
   * model can correct itself from.
   */
  parse(input: unknown): AnyAction {
    if (!isRecord(input))
      throw invalid(
        `An action is an object, such as {"command":"click","target":"e12"}; got ${quote(String(JSON.stringify(input)))}.`,
      );
    const { command, fields } = splitCommand(input, [...this.names, ...BUILT_IN.keys()]);
    if (command === undefined) throw invalid(`The action has no "command". The commands are ${this.names.join(', ')}.`);
    const spec = this.#specs.get(command);
    if (!spec) {
      if (BUILT_IN.has(command))
        throw new TabwrightError(
          'policy',
          `The ${command} command is not enabled. The commands are ${this.names.join(', ')}.`,
        );
      throw invalid(this.#unknown(command));
    }
    const { repaired, unknown } = repairFields(fields, spec.schema, !isCustom(spec));
    if (unknown.length)
      throw invalid(
        `${command} has no field ${unknown.map((name) => quote(name)).join(', ')}. Use ${signature(spec, {})}.`,
      );
    const { error } = spec.schema.safeParse(repaired, { error: sayMissing });
    if (error) throw invalid(`${command}: ${describeIssues(error)}. Use ${signature(spec, {})}.`);
    return { command, ...repaired };
  }

  /** The JSON Schema of a model's reply: `{ actions: [...], note? }`. */
  jsonSchema(options: SchemaOptions = {}): JsonSchema {
    return replySchema([...this.#specs.values()], options);
  }

  /** @internal */
  tools(options: SchemaOptions): Tool[] {
    return [...this.#specs.values()].map((spec) => commandTool(spec, options));
  }

  /** One line per command, for a prompt. */
  describe(options: SchemaOptions = {}): string {
    return [...this.#specs.values()].map((spec) => `${signature(spec, options)}: ${spec.description}`).join('\n');
  }

  #add(action: ActionDefinition | CommandName): void {
    const spec = typeof action === 'string' ? BUILT_IN.get(action) : defineAction(action);
    if (!spec) throw new ConfigError(this.#unknown(String(action)));
    const isTaken = this.#specs.has(spec.name) && !this.traitsOf({ command: spec.name }).givesWay;
    if (typeof action !== 'string' && (isTaken || spec.name === 'finish')) {
      throw new ConfigError(
        `There is already a command called "${spec.name}". Choose another name, or remove it first with without().`,
      );
    }
    this.#specs.set(spec.name, spec);
  }

  #unknown(name: string): string {
    const meant = closest(name, this.names);
    return `There is no command ${quote(name)}.${meant ? ` Did you mean "${meant}"?` : ''} The commands are ${this.names.join(', ')}.`;
  }
}

function invalid(message: string): TabwrightError {
  return new TabwrightError('invalid', message);
}

function sayMissing(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.input === undefined ? 'is missing' : undefined;
}
