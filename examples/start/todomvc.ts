// TodoMVC, an application that this project did not write, as a benchmark task.
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Page } from 'playwright-core';
import { defineTask } from 'tabwright/eval';
import { installed } from './install.ts';

export interface Todo {
  title: string;
  done: boolean;
}

const MEDIA_TYPES: Record<string, string> = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' };
const words = (list: string): string[] => list.split(/\s+/);
const VERBS = words(`fix clean paint sell return order find move wash pack check collect borrow measure feed call book
  pay renew bake empty print cancel charge iron visit read send`);
const THINGS = words(`bike fence tent piano ladder kettle boots camera sofa printer garage tickets rug lamp cat bread
  rent dentist passport bins shirts report eggs car windows invoice coffee taxes flowers keys dishes mail`);

/** The files of TodoMVC's plain JavaScript version, by the `pathname` of a URL. */
export function todoFiles(): (path: string) => Promise<{ body: Buffer; headers: Record<string, string> } | undefined> {
  const root = new URL('todomvc/examples/vanillajs', installed('app'));
  return async (path) => {
    const file = path === '/' ? '/index.html' : path;
    const body = await readFile(new URL(root.href + file)).catch(() => undefined);
    return body && { body, headers: { 'content-type': MEDIA_TYPES[extname(file)] ?? 'application/octet-stream' } };
  };
}

/** What the list really holds. */
export function todosOn(page: Page): Promise<Todo[]> {
  return page
    .locator('#todo-list li')
    .evaluateAll((rows) => rows.map((row) => ({ title: row.textContent ?? '', done: row.matches('.completed') })));
}

/** Add a few items, then tick one off. */
export const todomvc = defineTask({
  name: 'todomvc',
  level: 2,
  async setup({ page, random, open }) {
    const titles = random
      .sample(THINGS, random.pick([2, 3, 3, 4]))
      .map((thing) => `${random.pick(VERBS)} ${random.pick(['the ', 'the ', 'my ', ''])}${thing}`);
    const chosen = random.pick(titles);
    const listed = new Intl.ListFormat('en-GB').format(titles.map((title) => `"${title}"`));
    const wanted = titles.map((title) => ({ title, done: title === chosen }));
    const fileAt = todoFiles();
    await open(({ path }) => fileAt(path));
    return {
      goal: random.pick([
        `Add ${listed} to the list, then mark "${chosen}" as done.`,
        `Create the todos ${listed}, and complete "${chosen}".`,
        `Put ${listed} on my to-do list. Tick off "${chosen}".`,
      ]),
      check: async () => isDeepStrictEqual(await todosOn(page), wanted),
      *oracle(view) {
        yield titles.map((text) => ({ command: 'type', target: view.get('textbox').id, text, submit: true }));
        yield { command: 'check', target: view.get('checkbox', chosen).id };
      },
    };
  },
});
