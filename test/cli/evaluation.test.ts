import { expect, test } from 'vitest';
import { workplace } from './support.ts';

test('eval prints its results as JSON, and compares them in a report', async () => {
  const { tabwright, read } = workplace({ TABWRIGHT_MODEL: 'nobody/unused' });
  const common = ['eval', '--seeds', '1', '--tasks', 'press-button,contact-form'];
  const { code, stdout } = await tabwright([...common, '--planner', 'oracle', '--json', '--out', 'oracle.json']);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    completionRate: 1,
    episodes: [
      { task: 'press-button', level: 1 },
      { task: 'contact-form', level: 2 },
    ],
  });

  const idle = await tabwright([...common, '--planner', 'idle', '--report', 'report.html', '--compare', 'oracle.json']);
  expect(idle.stdout).toMatch(/all +0 of 2 +0%/);
  expect(read('report.html')).toMatch(/<b>idle<\/b>.*<b>oracle<\/b>/s);
});

test('eval measures the work suite, with wrong writes, cached tokens and a second run', async () => {
  const { tabwright } = workplace();
  const { stdout } = await tabwright('eval --suite work --tasks stock-count --seeds 1 --planner oracle'.split(' '));
  expect(stdout).toMatch(/FALSE CLAIMS +WRONG WRITES .* CACHED TOKENS +UNCACHED /);
  expect(stdout).toMatch(/Second runs\s+LEVEL +COMPLETED +ACTIONS REPLAYED.*\nall +1 of 1 +100% +1 of 1 /s);
});

test('eval takes tasks from a module', async () => {
  const { tabwright, write } = workplace();
  write('tasks.mjs', "export const own = { name: 'own', level: 2, setup() {} };");
  const { stdout } = await tabwright(['eval', '--suite', 'tasks.mjs', '--list', '--json']);
  expect(JSON.parse(stdout)).toEqual([{ task: 'own', level: 2 }]);
});
