// A sample of the mutation benchmark, which is test/bench/mutations.ts.
import { expect, test } from 'vitest';
import { sharedBrowser } from '../support/browser.ts';
import { runTrials } from './mutations/trial.ts';

test('a replay follows its target through changes of markup, and never takes a look-alike for it', async () => {
  const browser = await sharedBrowser();
  const verdicts = ['cards', 'form', 'sections', 'plain boxes'].map(async (app) => {
    const trials = await runTrials(browser, app, [
      ['restyled', 1],
      ['wrapped', app === 'cards' ? 1 : 2],
      ['look-alike in its place', 1],
    ]);
    return trials.map(({ verdict }) => verdict);
  });
  expect(await Promise.all(verdicts)).toEqual(Array(4).fill(['replayed', 'replayed', 'stopped']));
}, 120_000);
