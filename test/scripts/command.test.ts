import {
  type ActionResult,
  ActionSpace,
  type AgentEvent,
  createEvents,
  defineAction,
  Executor,
  Perception,
} from 'tabwright';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { open } from '../support/browser.ts';

const TREES = `<h1>Trees</h1><table><tr><th>Tree<th>Height<th></tr>${['Ash', 'Birch', 'Birchwood']
  .map(
    (tree, index) =>
      `<tr><td>${tree}<td>${10 + index} m<td><button onclick="fetch('/remove',{method:'POST',body:'${tree}'}).then(()=>this.closest('tr').remove())">Remove</button></tr>`,
  )
  .join('')}</table><label>Name <input id=name></label><label>Note <input id=note></label>
  <p>Total <b>3</b> trees</p><p hidden>Unseen</p><a href="/file">Report</a>`;

async function openTrees(options?: Parameters<typeof open>[1]) {
  const opened = await open(
    {
      '/': TREES,
      '/remove': 'ok',
      '/file': (_, response) =>
        void response.writeHead(200, { 'content-disposition': 'attachment; filename=r.txt' }).end('r'),
    },
    options,
  );
  const run = (code: string, given?: Parameters<Executor['execute']>[1]) =>
    opened.executor.execute({ command: 'script', code }, given);
  const removed = () => opened.site.requests.filter(({ method }) => method === 'POST').map(({ body }) => body);
  return { ...opened, run, removed };
}

function expectFailure(result: ActionResult, kind: string, words: string | RegExp) {
  expect(result.message).toMatch(words);
  expect(result).toMatchObject({ ok: false, error: { kind } });
}

describe('a script', () => {
  test('acts through the executor, and reports what it did, logged and used', async () => {
    const events = createEvents();
    const heard: AgentEvent[] = [];
    const { run, removed, executor } = await openTrees({ events });
    const seen: string[] = [];
    executor.use((action, next) => {
      seen.push(action.command);
      return next();
    });
    events.on('event', (event) => heard.push(event));
    const result = await run(`for (const near of ['Ash', 'Birch']) await click({ target: { name: 'Remove', near } });
      await click({ target: 'Report' });
      log('left', { rows: 1 });
      return (await tables())[0].rows.map((row) => row.Tree);`);

    expect(result, result.message).toMatchObject({
      ok: true,
      data: ['Birchwood'],
      submitted: 'yes',
      pageChanged: true,
    });
    expect(removed()).toEqual(['Ash', 'Birch']);
    expect(seen).toEqual(['script', 'click', 'click', 'click']);
    expect(result.downloads).toMatchObject([{ filename: 'r.txt' }]);
    expect(heard.filter(({ type }) => type === 'download')).toHaveLength(1);
    expect(result.script).toMatchObject({
      logs: ['left {"rows":1}'],
      used: { actions: 3, memoryMb: 16, outputBytes: 29 },
    });
    expect(result.script?.actions[0]?.result.element).toMatchObject({ name: 'Remove', row: 'Ash | 10 m' });
  });

  test('reads elements, text, tables, links and the address, as drawn and filtered', async () => {
    const { run, page, site } = await openTrees();
    new Perception(page, { filter: (text) => text.replace('12 m', '[hidden]') });
    const { data, message } = await run(`const links = await links();
      return { links, button: await elements({ role: 'button', near: 'Birch' }), all: await text(),
        total: await text('Total'), table: (await tables())[0], at: await location() };`);
    expect(data, message).toMatchObject({
      links: [{ name: 'Report', href: `${site.url}/file` }],
      button: [{ name: 'Remove', row: 'Birch | 11 m' }],
      all: expect.stringContaining('Ash 10 m Remove\nBirch 11 m Remove\nBirchwood [hidden] Remove'),
      total: 'Total 3 trees',
      table: { headers: ['Tree', 'Height', 'column 3'], rows: [{ Tree: 'Ash' }, {}, { Height: '[hidden]' }] },
      at: { url: `${site.url}/` },
    });
    expect(JSON.stringify(data)).not.toContain('Unseen');
  });

  test("fails with its action's kind, its line and what was done", async () => {
    const { run, removed } = await openTrees();
    const result = await run(
      `await click({ target: { name: 'Remove', near: 'Ash' } });\nawait click({ target: 'Remove' });\nlog('on')`,
    );
    expectFailure(result, 'ambiguous', `line 2 (await click({ target: 'Remove' });): 2 elements match`);
    expect(result).toMatchObject({ submitted: 'yes', script: { line: 2, logs: [], used: { actions: 2 } } });
    expect(removed()).toEqual(['Ash']);

    expect((await run(`try { await click({ target: 'Elm' }) } catch (error) { return error.kind }`)).data).toBe(
      'not_found',
    );
    expectFailure(await run('await text();\n\nnull.x'), 'script', /line 3 .*TypeError/);
    expectFailure(await run(`await click('Ash')`), 'invalid', 'takes an object of its fields');
    expectFailure(await run('const a = {}; a.a = a; return a'), 'script', 'circular');
    expectFailure(await run('await new Promise(() => {})'), 'script', 'nothing will settle');
  });

  test('does nothing if its syntax is wrong', async () => {
    const { run, removed } = await openTrees();
    const result = await run(`await click({ target: { name: 'Remove', near: 'Ash' } });\nconst = 1;`);
    expectFailure(result, 'script', /line 2 .*SyntaxError/);
    expect(removed()).toEqual([]);
  });

  test('runs calls in order, and stops at a failure, even when they are not awaited', async () => {
    const { run, removed } = await openTrees();
    const remove = `async (near) => { await click({ target: { name: 'Remove', near } }) }`;
    expectFailure(await run(`['Ash', 'Elm', 'Birch'].forEach(${remove})`), 'not_found', 'Elm');
    expectFailure(await run(`await Promise.all(['Elm', 'Birch'].map(${remove}))`), 'not_found', 'Elm');
    expectFailure(await run(`click({ target: 'Elm' }); await (${remove})('Birch')`), 'not_found', 'Elm');
    expect(removed()).toEqual(['Ash']);
  });

  test('has your own commands, and nothing else of the host', async () => {
    const double = defineAction({
      name: 'double',
      description: '',
      schema: z.object({ n: z.number() }),
      run: ({ n }) => n * 2,
    });
    const { run } = await openTrees({ actions: new ActionSpace([double]).without('upload') });
    const absent = ['process', 'require', 'fetch', 'document', 'page', 'evaluate', 'upload', 'script'];
    const { data } = await run(`return [(await double({ n: 4 })).data, ${absent.map((name) => `typeof ${name}`)}]`);
    expect(data).toEqual([8, ...absent.map(() => 'undefined')]);
    expect((await run(`await import('node:fs')`)).ok).toBe(false);
  });

  test('stops for a person, whatever it catches', async () => {
    const { run, page } = await openTrees();
    const result = await run(
      `try { await ask_user({ question: 'Which?' }) } catch {} await type({ target: 'Name', text: 'x' })`,
    );
    expect(result).toMatchObject({ ok: false, pending: { kind: 'question', question: 'Which?' } });
    expect(await page.inputValue('#name')).toBe('');
  });
});

describe('values', () => {
  test('stay data, and are substituted once', async () => {
    const { run, page } = await openTrees();
    const variables = { name: `O'Neil"\`\${1}\\'); log('ran'); // {{other}}`, other: 'twice' };
    const result = await run(
      `await type({ target: 'Name', text: '{{name}}' }); // {{name}}
      await type({ target: 'Note', text: variables.name });
      return [\`{{name}}\` === variables.name, "{{name}}"]`,
      { variables },
    );
    expect(result, result.message).toMatchObject({ data: [true, variables.name], script: { logs: [] } });
    expect([await page.inputValue('#name'), await page.inputValue('#note')]).toEqual([variables.name, variables.name]);
    expectFailure(await run('await {{call}}()', { variables: { call: 'back' } }), 'script', 'only inside quotes');
  });

  test('of secrets are typed but never seen, and only where the code names them', async () => {
    const { site, page } = await openTrees();
    const executor = new Executor(page, { secrets: { pin: { value: 'tulip-4471', origins: [site.url] } } });
    const code = `await type({ target: 'Name', text: '{{pin}}' });
      await type({ target: 'Note', text: variables.note });
      return [...('{{pin}}' + JSON.stringify(await elements()) + (await text()))].reverse().join('')`;
    const result = await executor.execute({ command: 'script', code }, { variables: { note: '{{pin}}' } });
    expect(result.ok, result.message).toBe(true);
    expect([await page.inputValue('#name'), await page.inputValue('#note')]).toEqual(['tulip-4471', '{{pin}}']);
    expect(JSON.stringify(result)).not.toMatch(/tulip|pilut/);
    expect(result.script?.actions[0]?.action.text).toBe('{{pin}}');
  });
});

describe('limits', () => {
  test.each([
    ['an endless loop', 'for (;;) {}'],
    ['a promise loop that catches everything', 'for (;;) try { await 1 } catch {}'],
    ['a runaway pattern', `/(a+)+$/.test('a'.repeat(60) + '!')`],
    ['a long built-in call', `'a'.repeat(4e6).indexOf('a'.repeat(2e6) + 'b')`],
  ])('stop %s while the host goes on', async (_, code) => {
    const { run } = await openTrees({ scriptLimits: { cpuMs: 300 } });
    let ticks = 0;
    const timer = setInterval(() => ticks++, 10);
    const result = await run(code).finally(() => clearInterval(timer));
    expectFailure(result, 'script', 'scriptLimits.cpuMs');
    expect(result.script?.used.cpuMs).toBeGreaterThan(300);
    expect(ticks).toBeGreaterThan(0);
  });

  test('cap memory, the stack, output and actions, and the next script runs', async () => {
    const { run, removed } = await openTrees({
      scriptLimits: { memoryMb: 32, outputBytes: 1_000, actions: 1, cpuMs: 30_000 },
    });
    for (const bomb of [
      `const all = []; for (;;) all.push('x'.repeat(1e6))`,
      'for (let list; ; ) list = { list }',
      'for (;;) back()',
    ]) {
      const result = await run(bomb);
      expectFailure(result, 'script', 'scriptLimits.memoryMb');
      expect(result.script?.used.memoryMb).toBeLessThanOrEqual(32);
    }
    expectFailure(await run('const down = () => down() + 1; down()'), 'script', 'stack overflow');
    expectFailure(await run(`return 'x'.repeat(2000)`), 'script', 'scriptLimits.outputBytes');
    expectFailure(await run(`for (;;) try { log('') } catch {}`), 'script', 'scriptLimits.outputBytes');
    const greedy = `for (const near of ['Ash', 'Birch']) try { await click({ target: { name: 'Remove', near } }) } catch {}`;
    expectFailure(await run(greedy), 'script', 'scriptLimits.actions');
    expect(removed()).toEqual(['Ash']);
    expect((await run('return 1')).data).toBe(1);
  });

  test('count waits toward total time, but not toward computing time or the action timeout', async () => {
    const { run, page } = await openTrees({ scriptLimits: { cpuMs: 1_500 } });
    const patient = await run('for (let n = 0; n < 7; n++) await wait({ ms: 500 })', { timeoutMs: 3_000 });
    expect(patient.ok, patient.message).toBe(true);

    const hurried = new Executor(page, { scriptLimits: { timeoutMs: 500 } });
    const code = 'for (;;) try { await wait({ ms: 9000 }) } catch {}';
    expectFailure(await hurried.execute({ command: 'script', code }), 'timeout', 'scriptLimits.timeoutMs');
    expect(() => new Executor(page, { scriptLimits: { memoryMb: 1 } })).toThrow('scriptLimits.memoryMb');
  });

  test('an abort ends it, and keeps the record of what was done', async () => {
    const { run, executor } = await openTrees();
    const aborting = new AbortController();
    executor.use((action, next) =>
      next().finally(() => action.command === 'click' && setImmediate(() => aborting.abort())),
    );
    const result = await run(`await click({ target: { name: 'Remove', near: 'Ash' } }); for (;;) {}`, {
      signal: aborting.signal,
    });
    expect(result).toMatchObject({ error: { kind: 'aborted' }, submitted: 'yes', script: { used: { actions: 1 } } });
  });
});
