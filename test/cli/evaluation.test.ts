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

test('eval takes tasks from a module', async () => {
  const { tabwright, write } = workplace();
  write('tasks.mjs', "export const own = { name: 'own', level: 2, setup() {} };");
  const { stdout } = await tabwright(['eval', '--suite', 'tasks.mjs', '--list', '--json']);
  expect(JSON.parse(stdout)).toEqual([{ task: 'own', level: 2 }]);
});

test('dataset writes a shard, and merges shards', async () => {
  const { tabwright, read } = workplace();
  const flags = ['--tasks', 'press-button', '--seeds', '4', '--shard', '1/2', '--validation', '0', '--json'];
  const manifest = JSON.parse((await tabwright(['dataset', '-o', 'one', ...flags])).stdout);
  expect(manifest.episodes).toEqual({ kept: 2, failed: 0 });

  expect((await tabwright(['dataset', '--merge', 'one,one'])).code).toBe(0);
  const examples = read('dataset/train.jsonl').trim().split('\n');
  expect(examples).toHaveLength(manifest.examples);
  expect(JSON.parse(examples[0]).messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant']);
});
