import { ActionSpace, defineAction } from 'tabwright';
import { expect, test } from 'vitest';
import { z } from 'zod';

const actions = new ActionSpace();
const tag = defineAction({
  name: 'tag',
  description: 'tag the order',
  schema: z.object({ colour: z.enum(['red', 'blue']), days: z.number().optional() }),
  run() {},
});

test.each(['e12', 'Sign in', { name: 'Remove', role: 'button', near: 'Ash' }, { selector: '#go' }, { x: 4, y: 5 }])(
  '%j is a target',
  (target) => {
    expect(actions.parse({ command: 'click', target })).toEqual({ command: 'click', target });
  },
);

test.each([
  [{ command: 'clik', target: 'e1' }, /Did you mean "click"\?/],
  [
    { command: 'type', target: 'e1' },
    /type: text: is missing\. Use type\(target, text, submit\?: boolean, replace\?\)/,
  ],
  [{ command: 'click', target: 'e1', force: true }, /click has no field "force"\. Use click\(target/],
  [{ command: 'type', target: 'e1', text: 'a', value: 'b' }, /type has no field "value"/],
  [{ command: 'drag', target: 'e1' }, /give to, by or path/],
  [{ command: 'drag', target: 'e1', to: 'e2', by: { x: 1, y: 1 } }, /by goes with neither/],
  [{ command: 'scroll', direction: 'sideways' }, /direction: .*"down"\|"up"/],
  [{ command: 'click', target: true }, /expected an element id such as "e12"/],
  [{ target: 'e1' }, /has no "command"\. The commands are click, type/],
  ['click e1', /An action is an object/],
])('%j is refused with what to write instead', (input, message) => {
  expect(() => actions.parse(input)).toThrow(message);
});

test('with and without make new spaces, which the schema and the description follow', () => {
  const changed = actions.with(tag).without('navigate');
  expect(changed.parse({ command: 'tag', colour: 'red' })).toEqual({ command: 'tag', colour: 'red' });
  expect(changed.describe()).toContain('tag(colour: red|blue, days?: number): tag the order');
  expect(() => changed.parse({ command: 'navigate', url: '/' })).toThrow('not enabled');
  expect(() => actions.parse({ command: 'tag', colour: 'red' })).toThrow('no command "tag"');

  const reply = z.fromJSONSchema(changed.jsonSchema());
  const accepts = (action) => reply.safeParse({ actions: [action] }).success;
  expect(
    [
      { command: 'tag', colour: 'red' },
      { command: 'click', target: 'e1' },
    ].map(accepts),
  ).toEqual([true, true]);
  expect(
    [
      { command: 'navigate', url: '/' },
      { command: 'click', target: { name: 'Go' } },
    ].map(accepts),
  ).toEqual([false, false]);
});

test('a wrong definition is refused at once', () => {
  expect(() => actions.with({ ...tag, name: 'click' })).toThrow('already a command called "click"');
  const own = actions.with({ ...tag, name: 'reload' });
  expect(own.describe()).toContain(`: ${tag.description}`);
  expect(() => own.with({ ...tag, name: 'reload' })).toThrow('already a command called "reload"');
  expect(() => defineAction({ ...tag, schema: z.string() })).toThrow('expected a zod object');
  expect(() => actions.without('clik')).toThrow('Did you mean "click"?');
});
