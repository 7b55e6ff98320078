import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serve } from '../support/server.ts';
import { ADD_GOAL, addContact, finish, serveContacts, serveModel, workplace } from './support.ts';

const ADA = ['--var', 'name=Ada', '--var', 'code=0=7'];

test('a run prints its answer alone, and can then be reported, exported, replayed and counted', async () => {
  const [site, model] = [await serveContacts(), await serveModel(addContact)];
  const { tabwright, read } = workplace();

  const run = await tabwright(['run', ADD_GOAL, '--url', site.url, ...ADA, '--replay', 'read-write'], {
    env: model.env,
  });
  expect(run).toMatchObject({ code: 0, stdout: 'Added.\n' });
  expect(run.stderr).toMatch(/Step 1 Contacts .*\$0\.0150\n {2}✓ Typed[\s\S]*Step 2 Done .*\$0\.0300/);
  expect(site.added).toEqual(['Ada:0=7']);
  expect(read('.tabwright/.gitignore')).toBe('*\n!/test.*.json\n');

  const id = /run (\w{8})\n/.exec(run.stderr)?.[1] ?? '';
  expect((await tabwright(['report', id])).stdout).toBe(`run-${id}.html\n`);
  expect(read(`run-${id}.html`).match(/<img /g)).toHaveLength(2);
  expect((await tabwright(['export'])).stdout).toContain("getByRole('button', { name: 'Add', exact: true");

  const [recording] = JSON.parse((await tabwright(['replay', '--json'])).stdout);
  expect((await tabwright(['replay', id, '--var', 'name=Bo'])).code).toBe(0);
  expect((await tabwright(['replay', recording.id, '--var', 'name=Cy', '--var', 'code=3'])).code).toBe(0);
  expect(site.added).toEqual(['Ada:0=7', 'Bo:0=7', 'Cy:3']);
  expect(model.requests).toHaveLength(2);

  expect(JSON.parse((await tabwright(['stats', '--json'])).stdout)).toMatchObject({
    runs: 2,
    costUsd: 0.03,
    strategies: { step: { runs: 1, succeeded: 1 }, replay: { runs: 1, calls: 0 } },
    replays: { hits: 1 },
  });
  expect((await tabwright(['stats'])).stdout).toContain('Replay hits: 1 of 2 runs (50%)');
  expect((await tabwright(['dataset', '--from-runs', '--validation', '0'])).code).toBe(0);
  expect(read('dataset/train.jsonl')).toContain('Add');
});

test('--json prints the run, with an output of the given schema and no secret', async () => {
  const site = await serveContacts();
  const model = await serveModel((prompt) =>
    prompt.includes('was saved') ? finish('Added.', { output: { saved: true } }) : addContact(prompt),
  );
  const { tabwright, write, at } = workplace(model.env);
  write('.env', '\ufeffDOOR_CODE="open sesame"\r\n');
  write('schema.json', '{"type":"object","properties":{"saved":{"type":"boolean"}},"required":["saved"]}');

  const secret = ['--secret', `code=DOOR_CODE@${site.url}`];
  const flags = ['--var', 'name=Ada', ...secret, '--schema', 'schema.json', '--json', '--store', 'none'];
  const { code, stdout, stderr } = await tabwright(['run', ADD_GOAL, '-u', site.url, ...flags]);
  expect([code, JSON.parse(stdout).output, site.added]).toEqual([0, { saved: true }, ['Ada:open sesame']]);
  expect(stdout + stderr + JSON.stringify(model.requests)).not.toContain('sesame');
  expect(existsSync(at('.tabwright'))).toBe(false);
  expect((await tabwright(['report', '-', '--out', '-'], { input: stdout })).stdout).toContain('<h1>Add {{name}}');
});

test('--confirm can put an action off, and resume does it once', async () => {
  const [site, model] = [await serveContacts(), await serveModel(addContact)];
  const { tabwright } = workplace(model.env);

  const paused = await tabwright(['run', ADD_GOAL, '-u', site.url, ...ADA, '--confirm', '--id', 'ada'], {
    input: 'y\ny\nlater\n',
  });
  expect([paused.code, paused.stdout, site.added]).toEqual([4, '', []]);
  expect(paused.stderr).toContain('tabwright resume ada allow');
  expect(await tabwright(['resume', 'ada', 'allow'])).toMatchObject({ code: 0, stdout: 'Added.\n' });
  expect(site.added).toEqual(['Ada:0=7']);
});

test('the policy holds, a limit names its flag, and a page cannot steer the terminal', async () => {
  const other = await serve({ '/': 'Elsewhere' });
  const site = await serve({ '/': '<script>document.title = "A\\u009b2J\\u202eB"</script>' });
  const model = await serveModel(() => [{ command: 'navigate', url: other.url }]);
  const { tabwright } = workplace({ ...model.env, TABWRIGHT_ALLOWED_ORIGINS: site.url });

  const { code, stderr } = await tabwright(['run', 'Leave', '-u', site.url, '--max-steps', '1']);
  expect([code, other.requests]).toEqual([3, []]);
  expect(stderr).toContain('is not in --allowed-origins');
  expect(stderr).toContain('Raise --max-steps');
  expect(stderr).toMatch(/Step 1 A.*2J.*B/);
  expect(stderr).not.toMatch(/[\u009b\u202e]/);
});

test('Ctrl+C stops the run, saves it and closes the browser', async () => {
  let isConnected = false;
  const site = await serve({
    '/': '<script>new EventSource("/alive")</script>',
    '/alive': (_, response) => {
      isConnected = true;
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n');
      response.on('close', () => {
        isConnected = false;
      });
    },
  });
  const model = await serveModel(() => new Promise(() => {}));
  const { start, tabwright } = workplace(model.env);

  const { child, ended } = start(['run', 'Think', '-u', site.url, '--json']);
  await expect.poll(() => isConnected && model.requests.length).toBe(1);
  child.kill('SIGINT');
  const { code, stdout } = await ended;
  expect([code, JSON.parse(stdout).error]).toEqual([130, { kind: 'aborted', message: 'Stopped by Ctrl+C.' }]);
  await expect.poll(() => isConnected).toBe(false);
  expect((await tabwright(['runs'])).stdout).toMatch(/stopped .*Think/);
});

test('observe prints what a model would see', async () => {
  const site = await serveContacts();
  const { tabwright, read } = workplace();
  const { code, stdout } = await tabwright(['observe', site.url, '--screenshot', 'page.jpg']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/e\d+.*button.*Add|button.*Add.*e\d+/);
  expect(read('page.jpg').slice(0, 20)).toContain('JFIF');
});

test('doctor checks each thing, whatever became of the others', async () => {
  const model = await serveModel(() => finish('OK'));
  const { tabwright } = workplace(model.env);
  const { code, stdout } = await tabwright(['doctor', '--ask', '--json', '--browser', 'no-such-browser']);
  const failed = JSON.parse(stdout).checks.filter(({ ok }) => !ok);
  expect([code, model.requests.length]).toEqual([1, 1]);
  expect(failed).toEqual([{ name: 'browser', ok: false, message: expect.stringContaining('Point --browser') }]);
});
