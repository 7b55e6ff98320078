// Writes the training data: npx tsx examples/fine-tune/dataset.ts FOLDER [--first-seed 100000] [--miniwob-share 1]
import { parseArgs } from 'node:util';
import { compactPrompt } from 'tabwright';
import { generateDataset, type Selection } from 'tabwright/eval';
import { todomvc } from '../start/todomvc.ts';
import { MINIWOB_MIX } from './tasks.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'first-seed': { type: 'string', default: '100000' }, 'miniwob-share': { type: 'string', default: '1' } },
});
const [out = 'data'] = positionals;
const share = Number(values['miniwob-share']);
const parts: Selection[] = [
  ...MINIWOB_MIX.map(({ tasks, seeds }): Selection => ({ suite: 'miniwob', tasks, seeds: Math.ceil(seeds * share) })),
  { suite: [todomvc], seeds: 40 },
];

for (const [index, part] of parts.entries()) {
  const { examples, episodes } = await generateDataset({
    ...part,
    out: `${out}/${index}`,
    firstSeed: Number(values['first-seed']),
    prompt: compactPrompt,
    mistakes: 0.05,
    validation: 0,
  });
  console.log(`${out}/${index}: ${examples} examples, ${episodes.failed} failed episodes`);
}
