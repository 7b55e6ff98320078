// The built-in commands. Every word of a description is sent with every model call.
import { z } from 'zod';
import type { AnyAction, Point, Target } from '../core/action.ts';
import { MODIFIERS } from './keys.ts';

const query = z.strictObject({
  name: z.string().min(1),
  role: z.string().optional(),
  near: z.string().optional(),
  exact: z.boolean().optional(),
});

export const pointSchema = z.strictObject({ x: z.number(), y: z.number() });

export const targetSchema = z.union(
  [z.string().min(1), query, z.strictObject({ selector: z.string().min(1) }), pointSchema],
  {
    error: ({ input }) => (input === undefined ? undefined : 'expected an element id such as "e12", or visible text'),
  },
);

const target = targetSchema;

/** The most that a command can do. */
export type CommandEffect =
  | 'read' // only looks at the page
  | 'speak' // addresses the user, not the page
  | 'save' // writes a file among the downloads
  | 'view' // changes what is in view
  | 'tab' // changes which tabs there are, or which is active
  | 'navigate' // loads another page
  | 'fill' // gives a field a value
  | 'press' // sets off whatever the page has put behind it
  | 'code'; // runs code, which may do any of these

/** What the rest of the library may know of a command. Nothing else keeps a list of commands' names. */
export interface CommandTraits {
  effect: CommandEffect;
  /** A model that is shown a screenshot may aim it at a point. Each such offer costs tokens. */
  takesPoint?: true;
  /** Its target may not be there yet, so it is not looked for first. */
  awaitsTarget?: true;
  /** It can be used while a JavaScript dialog is open. */
  worksInDialog?: true;
  /** The field whose text goes to the page as it is written, where no secret is filled in. */
  literalField?: string;
  /** Aimed at a field, it could copy, move or alter the text that is there. */
  movesText?: true;
  /** It throws away what a page holds, though its effect alone would not. */
  discards?: true;
  /** Only a planner can use it; a script cannot. */
  plannerOnly?: true;
  /** Where not all of its optional fields go together, the sets that do. Each set needs its first. */
  forms?: string[][];
  /** It is of use only on a page that declares tools. */
  needsPageTools?: true;
  /** Nothing else relies on it, so a caller's own command of the same name takes its place. */
  givesWay?: true;
  /** Left out of an action space until it is asked for. */
  optIn?: true;
}

function command<Shape extends z.ZodRawShape>(
  traits: CommandTraits,
  description: string,
  shape: Shape,
  /** What is wrong with the fields taken together, if anything. */
  faultIn?: (fields: z.output<z.ZodObject<Shape>>) => string | false | undefined,
): CommandTraits & { description: string; schema: z.ZodObject<Shape> } {
  const schema = z.object(shape).superRefine((fields, context) => {
    const fault = faultIn?.(fields);
    if (fault) context.addIssue(fault);
  });
  return { ...traits, description, schema };
}

export const COMMANDS = {
  click: command({ effect: 'press', takesPoint: true }, 'click an element', {
    target,
    button: z.enum(['left', 'right', 'middle']).optional(),
    count: z.number().int().min(1).max(3).optional(),
    modifiers: z.array(z.enum(MODIFIERS)).optional(),
    holdMs: z.number().min(0).optional(),
  }),
  type: command(
    { effect: 'fill', takesPoint: true },
    "replace a field's text, or only the part given as replace; also sets dates (2030-01-31), times (18:45) and sliders; submit presses Enter",
    {
      target,
      text: z.string(),
      submit: z.boolean().optional(),
      replace: z.string().min(1).optional(),
    },
  ),
  select: command({ effect: 'fill', movesText: true }, 'choose from a drop-down list', {
    target,
    value: z.union([z.string(), z.array(z.string()).min(1)]),
  }),
  check: command({ effect: 'fill' }, 'tick a checkbox, radio or switch; checked false unticks', {
    target,
    checked: z.boolean().optional(),
  }),
  press: command({ effect: 'press', literalField: 'key', movesText: true }, 'press a key, such as Enter or Control+A', {
    key: z.string().min(1),
    target: target.optional(),
    times: z.number().int().min(1).max(100).optional(),
  }),
  select_text: command(
    { effect: 'press', movesText: true, givesWay: true },
    "highlight the target's text, or a part of it",
    {
      target,
      text: z.string().optional(),
    },
  ),
  hover: command({ effect: 'view', takesPoint: true }, 'rest the pointer on an element', { target }),
  scroll: command(
    { effect: 'view', takesPoint: true },
    'scroll the page or the target pane by an amount of screens, or until text is in view',
    {
      direction: z.enum(['down', 'up', 'left', 'right']).optional(),
      amount: z.number().positive().optional(),
      text: z.string().optional(),
      target: target.optional(),
    },
  ),
  drag: command(
    { effect: 'press', takesPoint: true, movesText: true, forms: [['to'], ['by'], ['path']] },
    'drag an element to another, by pixels, or along a path',
    { target, to: target.optional(), by: pointSchema.optional(), path: z.array(pointSchema).max(200).optional() },
    ({ to, by, path }) =>
      by
        ? to || path?.length
          ? 'by goes with neither to nor path'
          : false
        : !to && !path?.length && 'give to, by or path',
  ),
  upload: command({ effect: 'fill' }, 'attach files through a file field or button', {
    target,
    files: z.array(z.string()).min(1),
  }),
  save_as: command(
    { effect: 'save', givesWay: true },
    'save rows as a .csv or .xlsx file, or else the page as a .pdf',
    {
      file: z.string().min(1),
      rows: z
        .array(z.array(z.union([z.string(), z.number()])))
        .min(1)
        .optional(),
    },
  ),
  navigate: command({ effect: 'navigate', literalField: 'url' }, 'open an address', { url: z.string().min(1) }),
  back: command({ effect: 'navigate' }, 'go to the previous page', {}),
  forward: command({ effect: 'navigate', givesWay: true }, 'undo back', {}),
  reload: command({ effect: 'navigate', givesWay: true }, 'reload the page', {}),
  switch_tab: command({ effect: 'tab', worksInDialog: true }, 'work in another tab, by id or title', {
    tab: z.string().min(1),
  }),
  close_tab: command({ effect: 'tab', worksInDialog: true, discards: true }, 'close a tab', {
    tab: z.string().min(1).optional(),
  }),
  dialog: command(
    { effect: 'press', worksInDialog: true, literalField: 'text' },
    'answer the open alert, confirm or prompt',
    { accept: z.boolean(), text: z.string().optional() },
  ),
  wait: command(
    { effect: 'read', awaitsTarget: true, forms: [['text', 'gone', 'ms'], ['target', 'gone', 'ms'], ['ms']] },
    'wait for text or an element to appear or be gone, or for ms',
    {
      text: z.string().optional(),
      target: target.optional(),
      gone: z.boolean().optional(),
      ms: z.number().min(0).optional(),
    },
    ({ text, target, gone }) => gone && !text && !target && 'gone needs text or a target',
  ),
  find: command({ effect: 'read' }, 'search the whole page for text', { text: z.string().min(1) }),
  read: command({ effect: 'read' }, 'get the full text of the page, the target or a file, a page at a time', {
    target: target.optional(),
    file: z.string().optional(),
    page: z.number().int().min(1).optional(),
  }),
  screenshot: command({ effect: 'read', takesPoint: true }, 'look at the page as a picture, or zoom in on the target', {
    target: target.optional(),
  }),
  logs: command({ effect: 'read', givesWay: true }, 'get new console errors and failed requests', {}),
  call_tool: command(
    { effect: 'code', literalField: 'input', needsPageTools: true, givesWay: true },
    'call a tool that the page lists',
    {
      tool: z.string().min(1),
      input: z.record(z.string(), z.unknown()).optional(),
    },
  ),
  ask_user: command({ effect: 'speak', worksInDialog: true }, 'ask the user for what only they know or can do', {
    question: z.string().min(1),
  }),
  script: command(
    { effect: 'code', plannerOnly: true },
    'run the body of an async JavaScript function, which returns JSON. Each other command is a function of its fields ' +
      "that throws when it fails: await click({ target: { name: 'Remove', near: 'Ash' } }). Queries, all awaited: " +
      'elements({ role?, name?, near? }) gives [{ id, role, name, value, states, row }], text(target?), ' +
      'tables() gives [{ name, headers, rows: [{ header: text }] }], links() gives [{ name, href }], ' +
      'location() gives { url, title }. text and tables also take { file }. It also has variables.name and log(), but no DOM, timers or network',
    { code: z.string().min(1) },
  ),
  evaluate: command({ effect: 'code', optIn: true }, 'evaluate a JavaScript expression in the page', {
    code: z.string().min(1),
  }),
  finish: command(
    { effect: 'speak', worksInDialog: true, plannerOnly: true },
    'end the task; message is the answer, or why it failed',
    {
      status: z.enum(['succeeded', 'failed']),
      message: z.string().default(''),
      output: z.unknown().optional(),
    },
  ),
};

export type CommandName = keyof typeof COMMANDS;

export type ArgsOf<Name extends CommandName> = z.output<(typeof COMMANDS)[Name]['schema']>;

/** An action of a built-in command: a union that narrows on `command`. */
export type BuiltInAction<Name extends CommandName = CommandName> = {
  [N in Name]: AnyAction & { command: N } & z.input<(typeof COMMANDS)[N]['schema']>;
}[Name];

function isCommandName(name: string): name is CommandName {
  return Object.hasOwn(COMMANDS, name);
}

/** Narrows an action that `ActionSpace.parse` has accepted, as any is that was done, to the built-in commands. */
export function isBuiltIn(action: AnyAction | undefined): action is BuiltInAction {
  return action !== undefined && isCommandName(action.command);
}

/** Like `isBuiltIn`, for one command. */
export function isCommand<Name extends CommandName>(
  action: AnyAction | undefined,
  name: Name,
): action is BuiltInAction<Name> {
  return action?.command === name;
}

/** Where a drag ends, unless it goes `by` a distance. */
export function dropTargetOf({ to, path }: { to?: Target; path?: Point[] }): Target | undefined {
  return to ?? path?.at(-1);
}

/** Nothing is known of a caller's own command, which finds any target itself. */
export const CUSTOM_TRAITS: CommandTraits = { effect: 'code', awaitsTarget: true };

/** By name, for an action in a record. Where there is an `ActionSpace`, ask it: a caller may have replaced a command. */
export function traitsOf({ command }: Pick<AnyAction, 'command'>): CommandTraits {
  return isCommandName(command) ? COMMANDS[command] : CUSTOM_TRAITS;
}

/** Whether the action's command has one of these effects. */
export function hasEffect(action: Pick<AnyAction, 'command'>, ...effects: CommandEffect[]): boolean {
  return effects.includes(traitsOf(action).effect);
}

/** It cannot affect the page. */
export function isPassive({ effect }: CommandTraits): boolean {
  return effect === 'read' || effect === 'speak';
}
