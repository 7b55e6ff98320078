// Replays recordings on seeded mutations of their pages, with no model. Usage: mutations.ts [first seed] [how many]
import { chromium } from 'playwright-core';
import { findBrowser } from '../../src/browser/find-browser.ts';
import { APPS } from '../replay/mutations/apps.ts';
import { KEEPS_MEANING, type Kind } from '../replay/mutations/mutate.ts';
import { runTrials, type Trial } from '../replay/mutations/trial.ts';

const [first = 1, count = 5] = process.argv.slice(2).map(Number);
const kinds = Object.keys(KEEPS_MEANING) as Kind[];
const plan = kinds.flatMap((kind) =>
  Array.from({ length: count }, (_, index): [Kind, number] => [kind, first + index]),
);

const browser = await chromium.launch({ executablePath: findBrowser(undefined, chromium.executablePath()) });
// Side by side, since a replay that stops first waits for the page to come round.
const trials = await Promise.all(Object.keys(APPS).map((app) => runTrials(browser, app, plan)))
  .then((lists) => lists.flat())
  .finally(() => browser.close());

const keeps = ({ kind }: Trial) => KEEPS_MEANING[kind];
for (const trial of trials) {
  const { app, kind, seed, verdict, detail } = trial;
  if (verdict !== (keeps(trial) ? 'replayed' : 'stopped'))
    console.error(`${verdict}: ${app}, ${kind}, seed ${seed}\n${detail}\n`);
}

const tally = (some: Trial[], verdict: Trial['verdict']) => some.filter((each) => each.verdict === verdict).length;
const row = (label: string, some: Trial[]) =>
  `| ${[label, some.length, tally(some, 'replayed'), tally(some, 'stopped'), tally(some, 'wrong')].join(' | ')} |`;
console.log('| Mutation | Pages | Replayed, with no model call | Stopped | Wrong action |\n|---|---|---|---|---|');
for (const kind of kinds)
  console.log(
    row(
      kind,
      trials.filter((trial) => trial.kind === kind),
    ),
  );
const kept = trials.filter(keeps);
console.log(row('**Those that keep the meaning**', kept));
console.log(row('**All**', trials));
if (tally(trials, 'wrong') || tally(kept, 'replayed') < kept.length * 0.95) process.exitCode = 1;
