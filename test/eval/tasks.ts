import { defineTask } from 'tabwright/eval';

/** A task as a user would write one: the server hears which of two buttons was pressed. */
export const pressTask = (name = 'press', level: 1 | 2 | 3 | 4 = 1) =>
  defineTask({
    name,
    level,
    async setup({ seed, open }) {
      const pressed: string[] = [];
      await open(({ path, fields }) => {
        if (path === '/')
          return `<form action="/press"><button name="b" value="keep">Keep ${seed}</button><button name="b" value="drop">Drop</button></form>`;
        pressed.push(fields.get('b') ?? '');
        return 'Pressed.';
      });
      return {
        goal: `Keep ${name} ${seed}.`,
        check: () => pressed.join() === 'keep',
        *oracle(view) {
          yield { command: 'click', target: view.get('button', /^Keep/).id };
        },
      };
    },
  });

export const DONE = { command: 'finish', status: 'succeeded', message: 'Done.' };
