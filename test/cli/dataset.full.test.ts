import { expect, test } from 'vitest';
import { workplace } from './support.ts';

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
