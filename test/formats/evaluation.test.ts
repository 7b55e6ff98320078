import { copyFile, readFile } from 'node:fs/promises';
import { evaluate, evaluationReport } from 'tabwright/eval';
import { expect, test } from 'vitest';
import { folder } from '../store/places.ts';

const sample = (name: string) => new URL(`v1-evaluation/${name}`, import.meta.url);

test('a journal of version 1 is resumed, and its result is shown in a report', async () => {
  const resume = `${await folder()}/idle.jsonl`;
  await copyFile(sample('idle.jsonl'), resume);
  const stored = JSON.parse(await readFile(sample('idle.json'), 'utf8'));
  const onProgress = () => expect.unreachable();
  const result = await evaluate({ planner: 'idle', tasks: ['press-button'], seeds: 1, resume, onProgress });
  expect(result).toMatchObject({ ...stored, cachedInputTokens: 0 });
  expect(result.wrongWrites).toBeUndefined();
  expect(evaluationReport(stored)).toContain('claimed success');
});
