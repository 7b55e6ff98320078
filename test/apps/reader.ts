// A stand-in for a model. It has only the text that a model has, so it fails where that text lacks what a step needs.
import { scriptedModel } from 'tabwright/testing';

const CONTROL = /\[(e\d+) (?:new )?(\w+) ("(?:[^"\\]|\\.)*")/g;

export function view(text: string) {
  /** The controls with this role whose name starts with `name`, on a line that has `near`. */
  const ids = (role: string, name: string, near = '') =>
    text
      .split('\n')
      .filter((line) => line.includes(near))
      .flatMap((line) => [...line.matchAll(CONTROL)])
      .filter((match) => match[2] === role && JSON.parse(match[3]).startsWith(name))
      .map((match) => match[1]);
  const id = (role: string, name: string, near?: string) => {
    const found = ids(role, name, near);
    if (!found.length) throw new Error(`There is no ${role} "${name}" in:\n${text}`);
    return found.at(-1);
  };
  return {
    text,
    id,
    has: (role: string, name: string) => ids(role, name).length > 0,
    click: (role: string, name: string, near?: string) => ({ command: 'click', target: id(role, name, near) }),
    type: (name: string, text: string) => ({ command: 'type', target: id('textbox', name), text }),
    select: (name: string, value: string) => ({ command: 'select', target: id('combobox', name), value }),
    upload: (name: string, file: string) => ({ command: 'upload', target: id('button', name), files: [file] }),
  };
}

export type View = ReturnType<typeof view>;

/** `choose` is given the page and the history in each prompt. */
export function reader(choose: (page: View, history: string) => unknown) {
  return scriptedModel(({ text }) => {
    const part = (tag) => new RegExp(`<${tag}>(.*)</${tag}>`, 's').exec(text)?.[1] ?? '';
    return choose(view(part('page')), part('history'));
  });
}

export const finish = (message: string, output?: unknown) => ({
  command: 'finish',
  status: 'succeeded',
  message,
  output,
});
export const giveUp = (message: string) => ({ command: 'finish', status: 'failed', message });
