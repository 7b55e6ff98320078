import { readFile } from 'node:fs/promises';
import { loadRun, memoryStore, toPlaywrightTest } from 'tabwright';
import { datasetFromRuns } from 'tabwright/eval';
import { expect, test } from 'vitest';
import { folder } from '../store/places.ts';
import { open } from '../support/browser.ts';

const written = JSON.parse(await readFile(new URL('v1-runs/tabs-and-fields.json', import.meta.url), 'utf8'));

const detailsAt = (origin: string) => [
  { password: true },
  { chosen: ['Large "XL"'] },
  { key: 'Enter', invalidField: { name: 'Town', problem: 'Please fill out this field.' } },
  { scrolled: 720 },
  { openedTabs: ['t2'], activeTab: 't2' },
  { tab: 't1', activeTab: 't1' },
  { tab: 't2' },
  { requestedUrl: `${origin}/next` },
];

test('a result holds as data what its message says', async () => {
  const { site, perform } = await open({
    '/': `<!doctype html><form><label>Kennwort <input type=password></label><label>Town <input required></label>
      <label>Size <select><option>Small<option>Large "XL"</select></label><button>Go</button></form>
      <a href=/help target=_blank>Help</a><p style="height:3000px">Long</p>`,
    '*': '<h1>Other</h1>',
  });
  const details = [];
  for (const { decision } of written.steps.slice(0, -1)) details.push((await perform(decision.actions[0])).details);
  expect(details).toMatchObject(detailsAt(site.url));
});

test('a result of version 1 gains the same data', async () => {
  const store = memoryStore();
  await store.set('run/details', written);
  const run = await loadRun(store, 'details');
  const details = run?.steps.slice(0, -1).map(({ results }) => results[0].details);
  expect(details).toMatchObject(detailsAt(new URL(written.url).origin));
});

test('a version 1 run from a file is exported with its tabs, and loses its password as training data', async () => {
  expect(toPlaywrightTest(written)).toMatch(/const tab2 = await opening;[\s\S]*await tab2\.close\(\)/);
  const out = await folder();
  await datasetFromRuns([written], { out });
  const examples = await readFile(`${out}/train.jsonl`, 'utf8');
  expect(examples).toContain('Kennwort');
  expect(examples).not.toContain('hunter2');
});
