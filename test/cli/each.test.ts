import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { ADD_GOAL, addContact, serveContacts, serveModel, workplace } from './support.ts';

const statusesIn = (stdout: string) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).status);

test('the first row is learned and the rest are replayed, each of them once', async () => {
  const [site, model] = [await serveContacts(), await serveModel(addContact)];
  const { tabwright, write, read } = workplace(model.env);
  const each = (goal: string, ...more: string[]) =>
    tabwright(['run', goal, '-u', site.url, '--each', 'people.csv', ...more]);
  write('people.csv', 'Name;Code;=Note\nAda;007;=1+1\nZoë;0042;x,=2+2\nAda;007;@again\n');

  expect(await each(ADD_GOAL, '--out', 'results.csv')).toMatchObject({ code: 0, stdout: '' });
  expect([site.added, model.requests.length]).toEqual([['Ada:007', 'Zoë:0042', 'Ada:007'], 2]);
  expect(read('results.csv')).toContain(';"x,=2+2";');
  expect(parse(read('results.csv'), { bom: true, delimiter: ';' }).map((cells) => cells.slice(0, 4))).toEqual([
    ['Name', 'Code', "'=Note", 'run_status'],
    ['Ada', '007', "'=1+1", 'succeeded'],
    ['Zoë', '0042', 'x,=2+2', 'succeeded'],
    ['Ada', '007', "'@again", 'succeeded'],
  ]);

  write('people.csv', 'code,name\n0042,Zoë\n5,New\n007,Ada\n');
  const reworded = await each(`${ADD_GOAL}, please`);
  expect([reworded.code, reworded.stderr]).toEqual([2, expect.stringContaining('line 2 was already sent')]);
  const job = /--id (rows-\w+)/.exec(reworded.stderr)?.[1] ?? '';
  const again = await each(`${ADD_GOAL}, please`, '--id', job, '--json');
  expect(statusesIn(again.stdout)).toEqual(['succeeded', 'succeeded', 'succeeded']);
  expect(site.added.slice(3)).toEqual(['New:5']);
});

test('a row is not sent again from its results, or for a goal that names another column', async () => {
  const [site, model] = [await serveContacts(), await serveModel(addContact)];
  const { tabwright, write, read } = workplace(model.env);
  const each = (goal: string, ...more: string[]) => tabwright(['run', goal, '-u', site.url, '--each', ...more]);
  write('people.csv', 'name,code,city\n+49 30,-5.00,Bonn\n');
  await each(ADD_GOAL, 'people.csv', '--out', 'results.csv');
  expect(read('results.csv')).toContain("\n'+49 30,-5.00,Bonn,succeeded");
  expect((await each(ADD_GOAL, 'results.csv')).code).toBe(0);
  write('saved-again.csv', 'name,code,city\n+49 30,-5,Bonn\n');
  expect((await each(ADD_GOAL, 'saved-again.csv')).code).toBe(0);
  write('saved-again.csv', read('results.csv').replace('-5.00', '-5.00E+00'));
  expect((await each(ADD_GOAL, 'saved-again.csv')).stderr).toContain('Line 2 was done with other values');

  const wider = await each(`${ADD_GOAL} in {{city}}`, 'people.csv');
  expect([wider.code, wider.stderr]).toEqual([2, expect.stringContaining('line 2 was already sent')]);
  const job = /--id (rows-\w+)/.exec(wider.stderr)?.[1] ?? '';
  expect((await each(`${ADD_GOAL} in {{city}}`, 'people.csv', '--id', job)).code).toBe(0);
  write('people.csv', 'name,code,city\n+49 30,-5.00,Ulm\n+49 30,-5.00,Bonn\n');
  expect((await each(`${ADD_GOAL} in {{city}}`, 'people.csv', '--id', job)).stderr).toContain('line 2 or line 3');
  expect(site.added).toEqual(['+49 30:-5.00']);
});

test('rows that version 1 did still count as done, even one whose quotes it kept', async () => {
  const model = await serveModel(addContact);
  const { tabwright, at } = workplace(model.env);
  cpSync(new URL('../formats/v1/rows', import.meta.url), at('.'), { recursive: true });
  const { url } = JSON.parse(readFileSync(at(`store/${readdirSync(at('store'))[0]}`), 'utf8'));
  const { stdout } = await tabwright([
    'run',
    ADD_GOAL,
    '-u',
    url,
    '--each',
    'people.csv',
    '--store',
    'store',
    '--json',
  ]);
  expect([statusesIn(stdout), model.requests]).toEqual([['succeeded', 'succeeded', 'succeeded'], []]);
});

test('after a kill in mid-submit and a refusal, no row is sent twice', async () => {
  const site = await serveContacts((name) => {
    if (name === 'Bo') return void first.child.kill('SIGKILL');
    return name === 'Cy' ? '<title>No</title>That name is not allowed here' : undefined;
  });
  const model = await serveModel(addContact);
  const { start, tabwright, write } = workplace(model.env);
  write('people.jsonl', ['Ada', 'Bo', 'Cy', 'Di'].map((name, code) => JSON.stringify({ name, code })).join('\n'));
  const command = ['run', ADD_GOAL, '-u', site.url, '--each', 'people.jsonl', '--json'];

  const first = start(command);
  expect(statusesIn((await first.ended).stdout)).toEqual(['succeeded']);
  for (const { code, stdout, stderr } of [await tabwright(command), await tabwright(command)]) {
    expect(site.added).toEqual(['Ada:0', 'Bo:1', 'Cy:2', 'Di:3']);
    expect([code, statusesIn(stdout)]).toEqual([1, ['succeeded', 'paused', 'failed', 'succeeded']]);
    expect(stderr).toContain('Line 3 sent something');
  }
});

test('rows that were rehearsed, or met a breakdown, are done later', async () => {
  let isDown = true;
  const site = await serveContacts();
  site.server.on('connection', (socket) => isDown && socket.destroy());
  let isRehearsal = false;
  const model = await serveModel((prompt) => addContact(isRehearsal ? 'The contact was saved' : prompt));
  const { tabwright, write } = workplace(model.env);
  write('people.csv', 'name,code\nAda,1\nBo,2\nCy,3\nDi,4\n');
  const command = ['run', ADD_GOAL, '-u', site.url, '--each', 'people.csv', '--json'];

  const broken = await tabwright(command);
  expect([broken.code, statusesIn(broken.stdout)]).toEqual([5, ['failed', 'failed', 'failed', 'pending']]);
  [isDown, isRehearsal] = [false, true];
  expect([(await tabwright([...command, '--dry-run'])).code, site.added]).toEqual([0, []]);
  isRehearsal = false;
  expect([(await tabwright(command)).code, site.added]).toEqual([0, ['Ada:1', 'Bo:2', 'Cy:3', 'Di:4']]);
});

test('the results never overwrite the rows', async () => {
  const { tabwright, write, read } = workplace();
  write('people.csv', 'name,code\nAda,1\n');
  const { code } = await tabwright([
    'run',
    ADD_GOAL,
    '-u',
    'about:blank',
    '--each',
    'people.csv',
    '-o',
    './people.csv',
  ]);
  expect([code, read('people.csv')]).toEqual([2, 'name,code\nAda,1\n']);
});
