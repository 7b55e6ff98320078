// A seeded slice of the mutation benchmark, which is test/bench/mutations.ts.
import { expect, test } from 'vitest';
import { newPage } from '../support/browser.ts';
import { runMeaningTrials } from './mutations/meaning-trial.ts';
import { runTrials } from './mutations/trial.ts';

test.each(['cards', 'sections', 'plain boxes'])(
  'a replay follows %s through changes of markup, and takes no look-alike',
  async (app) => {
    const trials = await runTrials(await newPage(), app, true, [
      ['wrapped', app === 'cards' ? 1 : 2],
      ['look-alike in its place', 1],
    ]);
    expect(trials.map(({ verdict }) => verdict)).toEqual(['replayed', 'stopped']);
  },
);

test.each([
  ['an amount on the page', 'German', 2, false, { 'markup only': 'replayed', amount: 'asked' }],
  ['an amount in a dialog', 'Japanese', 0, false, { amount: 'asked' }],
  ["a condition on the target's row", 'Japanese', 0, true, { 'other rows': 'replayed', 'sold out': 'asked' }],
  ['a ranking', 'German', 1, false, { prices: 'asked' }],
  ["a condition on a variable's value", 'English', 1, false, { age: 'asked' }],
  ['a value from an earlier page', 'English', 2, true, { figures: 'asked' }],
  ['a relative date', 'German', 0, false, { 'a later day': 'asked' }],
  [
    'plain data entry',
    'Japanese',
    0,
    false,
    { 'a longer list': 'replayed', 'an error status': 'stopped', 'an error in plain text': 'stopped' },
  ],
  ['a question', 'Japanese', 0, true, { 'another subject': 'asked' }],
])('with %s in %s, a replay sends what the model would, or stops', async (task, language, layout, states, verdicts) => {
  const plan = Object.keys(verdicts).map((change): [string, number] => [change, 1]);
  const trials = await runMeaningTrials(await newPage(), { task, language, layout, states }, plan);
  expect(Object.fromEntries(trials.map(({ kind, verdict }) => [kind, verdict]))).toEqual(verdicts);
});
