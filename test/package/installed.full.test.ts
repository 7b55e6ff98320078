import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { executablePath } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { ESM_TASK, install, pack, ROOT, scratch, sh, TASK, tool } from './consumer.ts';

const folder = scratch();
const project = path.join(folder, 'project');
const modules = path.join(project, 'node_modules');
const manifest = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
const write = (file, text) => writeFileSync(path.join(project, file), text);
const snippetsIn = (file) =>
  [...readFileSync(path.join(ROOT, file), 'utf8').matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);

beforeAll(async () => {
  mkdirSync(project);
  await install(project, await pack(folder));
}, 180_000);
afterAll(() => rmSync(folder, { recursive: true }));

/** A newsletter form, and an Anthropic endpoint whose scripted model knows how to fill it in. */
async function shopAndModel() {
  const decide = (prompt) => {
    if (prompt.includes('travel book'))
      return [{ command: 'finish', status: 'succeeded', message: '', output: { title: 'Atlas', price: 9 } }];
    if (/<page>.*Thank you/s.test(prompt)) return [{ command: 'finish', status: 'succeeded', message: 'Subscribed' }];
    const text = /Subscribe as ([^\s\\]+)/.exec(prompt)[1];
    return [{ command: 'type', target: 'Email', text, submit: true }];
  };
  const site = await serve({
    '/': '<form method="post" action="/subscribe"><label>Email <input name="email"></label><button>Subscribe</button></form>',
    '/subscribe': '<p>Thank you</p>',
    '/v1/messages': ({ body }, response) => {
      const text = JSON.stringify({ actions: decide(JSON.stringify(JSON.parse(body).messages)), basis: {} });
      const usage = { input_tokens: 1, output_tokens: 1 };
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ content: [{ type: 'text', text }], usage }));
    },
  });
  return { site, env: { ANTHROPIC_BASE_URL: site.url, ANTHROPIC_API_KEY: 'test', TABWRIGHT_MODEL: undefined } };
}

test('an install brings at most 45 packages and 45 MB', () => {
  const { packages } = JSON.parse(readFileSync(path.join(modules, '.package-lock.json'), 'utf8'));
  const files = readdirSync(modules, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(Object.keys(packages).length).toBeLessThanOrEqual(45);
  expect(files.reduce((sum, file) => sum + statSync(path.join(file.parentPath, file.name)).size, 0)).toBeLessThan(45e6);
});

test('every entry point loads with require(), and none loads the browser driver', async () => {
  // The fixture is for Playwright Test, which is optional and brings the driver with it.
  const entries = Object.keys(manifest.exports)
    .filter((entry) => entry !== './playwright')
    .map((entry) => path.posix.join('tabwright', entry));
  const code = `for (const entry of ${JSON.stringify(entries)}) require(entry);
    console.log(Object.keys(require.cache).some((file) => file.includes('playwright-core')))`;
  expect(await sh(project, ['node', '-e', code])).toBe('false\n');
});

test('the command works as installed', async () => {
  const site = await serve({ '/': '<button>Hello</button>' });
  expect(await sh(project, ['node_modules/.bin/tabwright', 'observe', site.url])).toContain('button "Hello"');
});

const REQUIRES = `const http = require('node:http');
const { createAgent } = require('tabwright');
const { scriptedModel } = require('tabwright/testing');`;
const BUNDLE = '--bundle --minify --keep-names --platform=node --external:playwright-core --outfile=bundle.cjs';

test.each([
  ['ESM', 'task.mjs', ESM_TASK, [['node', 'task.mjs']]],
  ['require()', 'task.cjs', REQUIRES + TASK, [['node', 'task.cjs']]],
  ['tsx', 'task.ts', ESM_TASK, [[tool('tsx'), 'task.ts']]],
  [
    'a minified bundle',
    'entry.mjs',
    ESM_TASK,
    [
      [tool('esbuild'), 'entry.mjs', ...BUNDLE.split(' ')],
      ['node', 'bundle.cjs'],
    ],
  ],
])('an agent does a task from %s', async (_, file, code, commands) => {
  write(file, code);
  let printed = '';
  for (const command of commands) printed = await sh(project, command);
  expect(printed).toBe('Thank you, reader\n');
});

test("the README's programs run as written", async () => {
  const { site, env } = await shopAndModel();
  const printed = [];
  for (const code of snippetsIn('README.md')) {
    write('readme.mts', code.replace(/https:\/\/[\w.]+/g, site.url));
    printed.push(await sh(project, [tool('tsx'), 'readme.mts'], env));
  }
  expect(printed).toEqual([
    expect.stringContaining("{ title: 'Atlas', price: 9 }"),
    'succeeded with 2 model calls\nsucceeded with 0 model calls\n',
  ]);
  expect(site.requests.filter(({ url }) => url === '/subscribe').map(({ body }) => body)).toEqual([
    'email=one%40example.test',
    'email=two%40example.test',
  ]);
});

test('a hand-written loop passes inside a Playwright test', async () => {
  const { env } = await shopAndModel();
  const { version } = JSON.parse(readFileSync(path.join(modules, 'playwright-core/package.json'), 'utf8'));
  await install(project, `@playwright/test@${version}`);
  cpSync(path.join(ROOT, 'examples/own-loop.spec.ts'), path.join(project, 'tests/own-loop.spec.ts'));
  write(
    'playwright.config.mjs',
    `export default ${JSON.stringify({ testDir: 'tests', use: { launchOptions: { executablePath } } })}`,
  );
  expect(await sh(project, ['npx', 'playwright', 'test'], env)).toContain('1 passed');
}, 180_000);

const AMBIENT = `declare const page: import('playwright-core').Page;
declare const goal: string;
${Object.entries({
  model: 'Model',
  agent: 'Agent',
  run: 'Run',
  store: 'Store',
  executor: 'Executor',
  perception: 'Perception',
})
  .map(([name, type]) => `declare const ${name}: import('tabwright').${type};`)
  .join('\n')}`;

test('against the built package, the docs and the examples type-check, and mistakes do not', async () => {
  // Within the checkout, 'tabwright' names the built package, and the optional packages that the docs use are at hand.
  const out = path.join(ROOT, '.cache/snippets');
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  const pages = ['README.md', ...readdirSync(path.join(ROOT, 'docs')).map((file) => `docs/${file}`)];
  for (const page of pages.filter((file) => file.endsWith('.md')))
    for (const [index, code] of snippetsIn(page).entries())
      writeFileSync(path.join(out, `${path.parse(page).name}-${index + 1}.ts`), `${code}export {};\n`);
  writeFileSync(path.join(out, 'ambient.d.ts'), AMBIENT);
  // The Playwright example is a package of its own, in which that name means nothing until it is installed.
  const paths = { 'tabwright/playwright': ['../../dist/playwright.d.ts'] };
  const compilerOptions = { incremental: false, tsBuildInfoFile: null, paths };
  const config = { extends: '../../tsconfig.json', compilerOptions };
  const include = ['.', '../../examples', '../../test/package/mistakes.ts'];
  writeFileSync(path.join(out, 'tsconfig.json'), JSON.stringify({ ...config, include }));
  expect(await sh(out, [tool('tsc')])).toBe('');
}, 180_000);
