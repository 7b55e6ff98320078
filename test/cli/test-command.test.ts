import { mkdirSync } from 'node:fs';
import { fileStore } from 'tabwright';
import { expect, it } from 'vitest';
import { FINISH, modelThat, NAME, PAY, service, shop } from '../server/service.ts';
import { workplace } from './support.ts';

it('runs saved tests with no model against another copy of the site, and writes JUnit XML', async () => {
  const [recorded, staging, { tabwright, at, read }] = [await shop(), await shop(), workplace()];
  expect(await tabwright(['test'])).toMatchObject({ code: 2, stderr: expect.stringContaining('has no tests') });
  const { post, close } = await service({
    model: modelThat([NAME, PAY], FINISH, FINISH),
    store: fileStore(at('.tabwright')),
  });
  const site = { url: '{{site}}/', variables: { site: recorded.url } };
  await post('/api/tests/generate', { ...site, name: 'Checkout', description: 'Pay as Ada', expect: ['Thank you'] });
  await post('/api/tests/generate', { ...site, name: 'Shelf', description: 'A lamp is shown', expect: ['lamp'] });
  await close();

  const args = ['--var', `site=${staging.url}`, '--junit', 'out/junit.xml'];
  expect(await tabwright(['test', ...args])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('2 of 2 passed'),
  });
  expect([recorded.orders, staging.orders]).toEqual([['Ada'], ['Ada']]);
  expect(read('out/junit.xml')).toContain('tests="2" failures="0" errors="0"');

  staging.state.isBroken = true;
  const { code, stdout, stderr } = await tabwright(['test', 'checkout', '--json', ...args]);
  expect([code, JSON.parse(stdout).results]).toMatchObject([1, [{ name: 'Checkout', outcome: 'failed' }]]);
  expect(stderr).toMatch(/Request that failed: POST \S+ was answered 500\s+Console error: No card reader/);
  expect(read('out/junit.xml')).toContain('<failure message=');

  const [misspelt, unknown] = await Promise.all([
    tabwright(['test', 'Chekout']),
    tabwright(['test', '--var', 'sight=x']),
  ]);
  expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "Checkout"?') });
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('variable "sight"') });
});

it('says what a checkout lacks, and prints what a test holds as text', async () => {
  const { tabwright, at, write } = workplace();
  mkdirSync(at('.tabwright'));
  const name = 'Caf\u00e9 \u001b[2J\npassed';
  const test = { version: 2, id: 'a', createdAt: '', name, description: 'Look', variables: {}, expect: [], code: '' };
  write('.tabwright/test.judged.json', JSON.stringify({ ...test, needsModel: 'it did nothing but look' }));
  write('.tabwright/test.merged.json', '<<<<<<< HEAD\n{}');
  const [listed, ran] = await Promise.all([tabwright(['test', '--list']), tabwright(['test'])]);
  expect(listed.stderr).toContain('test.merged.json is damaged');
  expect(ran).toMatchObject({ code: 1, stderr: expect.stringMatching(/--model.*0 of 2 passed/s) });
  for (const output of [listed.stdout, ran.stderr]) expect(output).toContain('Café \\u001b[2J\\u000apassed');
});
