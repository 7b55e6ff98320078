// Writes the training data: npx tsx examples/fine-tune/dataset.ts FOLDER [FIRST_SEED]
import { compactPrompt } from 'tabwright';
import { generateDataset } from 'tabwright/eval';
import { todomvc } from '../start/todomvc.ts';

/** Picking an id out of many takes more examples to learn than copying a word from the goal. */
const MIX = [
  { seeds: 260, tasks: ['click-checkboxes'] },
  { seeds: 130, tasks: ['click-button', 'click-link', 'click-option', 'enter-date'] },
  { seeds: 50, tasks: ['choose-list', 'click-tab', 'enter-password', 'enter-text', 'login-user'] },
  { seeds: 25, tasks: ['click-collapsible', 'click-dialog'] },
  { seeds: 40, suite: [todomvc] },
];

const [out = 'data', firstSeed = 100_000] = process.argv.slice(2);
for (const [index, part] of MIX.entries()) {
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
