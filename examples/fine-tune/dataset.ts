// Writes the training data: npx tsx examples/fine-tune/dataset.ts FOLDER [FIRST_SEED]
import { compactPrompt } from 'tabwright';
import { generateDataset } from 'tabwright/eval';
import { todomvc } from '../start/todomvc.ts';
import { MINIWOB_MIX } from './tasks.ts';

const [out = 'data', firstSeed = 100_000] = process.argv.slice(2);

for (const [index, part] of [...MINIWOB_MIX, { seeds: 40, suite: [todomvc] }].entries()) {
  const { examples, episodes } = await generateDataset({
    suite: 'miniwob',
    ...part,
    out: `${out}/${index}`,
    firstSeed: Number(firstSeed),
    prompt: compactPrompt,
    mistakes: 0.05,
    validation: 0,
  });
  console.log(`${out}/${index}: ${examples} examples, ${episodes.failed} failed episodes`);
}
