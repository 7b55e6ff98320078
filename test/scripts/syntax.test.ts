import { expect, test } from 'vitest';
import { ScriptSource } from '../../src/executor/script/source.ts';
import { withTemplates } from '../../src/planners/scripts/template.ts';
import { parseScript } from '../../src/sandbox/script-syntax.ts';

test.each([
  ['await search({ query }); return [logIn]', ['search', 'query', 'logIn']],
  [`log('search(1)', /search()/, page.search()) // search()`, ['log', 'page']],
  ['const { a, b: [c = d], ...e } = f; return [a, b, c, e]', ['d', 'f', 'b']],
  ['{ const search = 1; search } search()', ['search']],
  ['{ var search = 1 } search; early(); function early(given) { return given }', []],
  ['[1].map((search) => search); try {} catch (error) { error } for (const row of []) row', []],
  ['total = 1; return total', ['total']],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is a script's text
  ['type(`${{unit-price}}`)', ['type']],
  ['search(', []],
  [`search${'('.repeat(50_000)}`, []],
])('the globals of script %# are those that it reads and does not declare', async (code, globals) => {
  expect([...(await parseScript(code)).globals].sort()).toEqual(globals.sort());
});

test('a script is given the templates that it uses, those that they use, and no other', async () => {
  const templates = Object.entries({ outer: '() => inner();', inner: '() => outer() + text()', idle: '() => 0' }).map(
    ([name, code]) => ({ name, code, description: name }),
  );
  const code = await withTemplates(`const text = 'idle()'; return outer()`, templates, ['text', 'click']);
  expect(code.match(/Template: \w+|const \{.*\}/g)).toEqual([
    'Template: outer',
    'const {  }',
    'Template: inner',
    'const { text }',
  ]);
});

test('a query is not hidden by the variable that takes its result, and strings are left alone', async () => {
  const compiled = async (code: string) => (await new ScriptSource(code).compile()).code;
  expect(await compiled('const n = 1, links = (await links()).slice(n), text = await text()')).toBe(
    'const n = 1, links = (await globalThis.links()).slice(n), text = await globalThis.text()',
  );
  for (const code of [`log('const text = await text()')`, 'const text = async (n) => n && (await text(n - 1))'])
    expect(await compiled(code)).toBe(code);
});
