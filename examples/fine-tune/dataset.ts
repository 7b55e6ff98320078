// Writes the training data: npx tsx examples/fine-tune/dataset.ts FOLDER [--characters 12000] [--first-seed 100000]
// Every family gets about as much text as any other, since time goes by the token and a long job has a hundred times
// the tokens of a click. If it is interrupted, the same command goes on from the family that it had reached.

import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { compactPrompt } from 'tabwright';
import { generateDataset, listTasks, type Task } from 'tabwright/eval';
import { todomvc } from '../start/todomvc.ts';
import { HELD_OUT } from './tasks.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { characters: { type: 'string', default: '12000' }, 'first-seed': { type: 'string', default: '100000' } },
});
const [out = 'data'] = positionals;
/** Apart from the data, where training would read what an interruption left. */
const scratch = await mkdtemp(path.join(tmpdir(), 'tabwright-dataset-'));
const firstSeed = Number(values['first-seed']);
/** `npm start` has to pass. */
const TODOMVC_SHARES = 4;
/** About the size of the smallest episode. It bounds the seeds of a family whose episodes repeat one another. */
const LEAST_EPISODE = 450;

async function play(task: Task, from: number, seeds: number): Promise<string[]> {
  const options = { prompt: compactPrompt, mistakes: 0.15, validation: 0, parallel: 2 };
  const { failures } = await generateDataset({ ...options, out: scratch, suite: [task], firstSeed: from, seeds });
  for (const { seed, reason } of failures ?? []) console.log(`${task.name}, seed ${seed}, is left out: ${reason}`);
  return (await readFile(`${scratch}/train.jsonl`, 'utf8')).split('\n').filter(Boolean);
}

/** One episode tells how many it takes. Those of a long job give more than is wanted, so its steps are sampled. */
async function examplesOf(task: Task, characters: number): Promise<string[]> {
  const first = await play(task, firstSeed, 1);
  const more = Math.ceil(characters / Math.max(LEAST_EPISODE, first.join('').length)) - 1;
  const all = more > 0 ? [...first, ...(await play(task, firstSeed + 1, more))] : first;
  const shuffled = all.toSorted((a, b) => hash('sha256', a).localeCompare(hash('sha256', b)));
  let size = 0;
  return shuffled.filter(({ length }) => {
    size += length;
    return size - length / 2 < characters;
  });
}

for (const task of await listTasks({ suite: [todomvc, 'miniwob', 'builtin', 'work'] })) {
  const file = path.join(out, task.name, 'train.jsonl');
  if (task.needsScreenshot || HELD_OUT.includes(task.name) || existsSync(file)) continue;
  const examples = await examplesOf(task, Number(values.characters) * (task === todomvc ? TODOMVC_SHARES : 1));
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(`${file}.partial`, examples.map((line) => `${line}\n`).join(''));
  await rename(`${file}.partial`, file);
  console.log(`${task.name}: ${examples.length} examples`);
}
await rm(scratch, { recursive: true });
