// Replays recordings on seeded changes of markup and of meaning.
// Usage: mutations.ts [first seed] [last seed] [part] [parts]
import { chromium, type Page } from 'playwright-core';
import { findBrowser } from '../../src/browser/find-browser.ts';
import { APPS } from '../replay/mutations/apps.ts';
import { runMeaningTrials, settingsOf } from '../replay/mutations/meaning-trial.ts';
import { TASKS } from '../replay/mutations/meanings.ts';
import { KEEPS_MEANING, type Kind } from '../replay/mutations/mutate.ts';
import { runTrials, type Trial } from '../replay/mutations/trial.ts';

const [first = 1, last = 10, part = 1, parts = 1] = process.argv.slice(2).map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

// A job is one recording, and each change to it with each seed.
const jobs = [
  ...Object.keys(APPS).flatMap((app) =>
    [true, false].map((states) => ({
      kinds: Object.keys(KEEPS_MEANING),
      run: (page: Page, plan: Array<[string, number]>) => runTrials(page, app, states, plan as Array<[Kind, number]>),
    })),
  ),
  ...Object.keys(TASKS).flatMap((task) =>
    settingsOf(task).map((setting, index) => ({
      kinds: Object.keys(TASKS[task].changes),
      run: (page: Page, plan: Array<[string, number]>) => runMeaningTrials(page, setting, plan, index === 0),
    })),
  ),
];

// The cases are counted, not timed, so the browser is set up to spend as little as it can on each.
const options = {
  executablePath: findBrowser(undefined, chromium.executablePath(), true),
  args: ['--single-process', '--no-zygote', '--disable-gpu'],
};
const trials: Trial[] = [];
for (const { kinds, run } of jobs.filter((_, index) => index % parts === part - 1)) {
  const plan = kinds.flatMap((kind) => seeds.map((seed): [string, number] => [kind, seed]));
  // In one process, a browser does not last for thousands of documents.
  await using browser = await chromium.launch(options);
  const page = await browser.newPage({ viewport: { width: 640, height: 720 } });
  for (const trial of await run(page, plan)) {
    const { app, kind, seed, states, keepsMeaning, verdict, detail } = trial;
    trials.push(trial);
    if (verdict === 'wrong' || (keepsMeaning && verdict !== 'replayed'))
      console.error(`${verdict}: ${app}, ${kind}, seed ${seed}, ${states ? 'stated' : 'strict'}\n${detail}\n`);
  }
}

const VERDICTS = ['replayed', 'asked', 'stopped', 'wrong'];
const row = (label: string, test: (trial: Trial) => boolean) => {
  const some = trials.filter(test);
  const counts = VERDICTS.map((verdict) => some.filter((each) => each.verdict === verdict).length);
  console.log(`| ${[label, some.length, ...counts].join(' | ')} |`);
};
console.log(
  '| Cases | Count | Replayed, with no model call | Went to the model | Stopped | Wrong |\n|---|---|---|---|---|---|',
);
row('Changes of markup', ({ app }) => app in APPS);
for (const task of Object.keys(TASKS)) row(task, ({ app }) => app === task);
row('**Meaning kept, basis stated**', ({ keepsMeaning, states }) => keepsMeaning && states);
row('**Meaning kept, strict rule**', ({ keepsMeaning, states }) => keepsMeaning && !states);
row('**Meaning changed**', ({ keepsMeaning }) => !keepsMeaning);
row('**All**', () => true);

const kept = trials.filter(({ keepsMeaning, states }) => keepsMeaning && states);
const replayed = kept.filter(({ verdict }) => verdict === 'replayed');
if (trials.some(({ verdict }) => verdict === 'wrong') || replayed.length < kept.length * 0.95) process.exitCode = 1;
