// The built-in commands. Every word of a description is sent with every model call.
import { z } from 'zod';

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

function command<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
): { description: string; schema: z.ZodObject<Shape> } {
  return { description, schema: z.object(shape) };
}

export const COMMANDS = {
  click: command('click an element', {
    target,
    button: z.enum(['left', 'right', 'middle']).optional(),
    count: z.number().int().min(1).max(3).optional(),
  }),
  type: command(
    "replace a field's text; also sets dates (2030-01-31), times (18:45) and sliders; submit presses Enter",
    {
      target,
      text: z.string(),
      submit: z.boolean().optional(),
    },
  ),
  select: command('choose from a drop-down list', { target, value: z.union([z.string(), z.array(z.string()).min(1)]) }),
  check: command('tick a checkbox, radio or switch; checked false unticks', {
    target,
    checked: z.boolean().optional(),
  }),
  press: command('press a key, such as Enter or Control+A', { key: z.string().min(1), target: target.optional() }),
  hover: command('rest the pointer on an element', { target }),
  scroll: command('scroll the page or the target pane by an amount of screens, or until text is in view', {
    direction: z.enum(['down', 'up', 'left', 'right']).optional(),
    amount: z.number().positive().optional(),
    text: z.string().optional(),
    target: target.optional(),
  }),
  drag: command('drag an element onto another', { target, to: target }),
  upload: command('attach files through a file field or button', { target, files: z.array(z.string()).min(1) }),
  navigate: command('open an address', { url: z.string().min(1) }),
  back: command('go to the previous page', {}),
  switch_tab: command('work in another tab, by id or title', { tab: z.string().min(1) }),
  close_tab: command('close a tab', { tab: z.string().min(1).optional() }),
  dialog: command('answer the open alert, confirm or prompt', { accept: z.boolean(), text: z.string().optional() }),
  wait: command('wait for text or an element to appear, or for ms', {
    text: z.string().optional(),
    target: target.optional(),
    ms: z.number().min(0).optional(),
  }),
  find: command('search the whole page for text', { text: z.string().min(1) }),
  read: command('get the full text of the page or of the target, a page at a time', {
    target: target.optional(),
    page: z.number().int().min(1).optional(),
  }),
  screenshot: command('look at the page as a picture', {}),
  ask_user: command('ask the user for what only they know or can do', { question: z.string().min(1) }),
  script: command(
    'run the body of an async JavaScript function, which returns JSON. Each other command is a function of its fields ' +
      "that throws when it fails: await click({ target: { name: 'Remove', near: 'Ash' } }). Queries, all awaited: " +
      'elements({ role?, name?, near? }) gives [{ id, role, name, value, states, row }], text(target?), ' +
      'tables() gives [{ name, headers, rows: [{ header: text }] }], links() gives [{ name, href }], ' +
      'location() gives { url, title }. It also has variables.name and log(), but no DOM, timers or network',
    { code: z.string().min(1) },
  ),
  evaluate: command('evaluate a JavaScript expression in the page', { code: z.string().min(1) }),
  finish: command('end the task; message is the answer, or why it failed', {
    status: z.enum(['succeeded', 'failed']),
    message: z.string().default(''),
    output: z.unknown().optional(),
  }),
};

export type CommandName = keyof typeof COMMANDS;

export type ArgsOf<Name extends CommandName> = z.output<(typeof COMMANDS)[Name]['schema']>;

/** Left out of an action space until it is asked for. */
export const OPT_IN: readonly CommandName[] = ['evaluate'];
