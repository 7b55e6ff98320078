// Trained models depend on every character of compact-prompt.txt. If this fails, mend the code, not the file.
import { type Action, ActionSpace, compactPrompt, type Observation, type PageLine, type Step } from 'tabwright';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { textOf } from '../../src/inference/messages.ts';
import { type PageData, renderPage } from '../../src/perception/render.ts';
import { open } from '../support/browser.ts';

const lines: PageLine[] = [
  { cells: [[{ level: 1, text: 'Orders [2]' }]] },
  { cells: [[{ id: 'e1', role: 'textbox', name: 'Say "hi"', value: 'a  [b]', hint: 'Greeting', isNew: true }]] },
  { cells: [[{ id: 'e2', role: 'textbox', states: ['required', 'invalid', 'a-later-state'], problem: 'Fill it in' }]] },
  { cells: [[{ id: 'e3', role: 'combobox', name: 'Size', value: 'S', options: ['S', 'M'], moreOptions: 3 }]] },
  { cells: [], opens: { role: 'table', name: 'Open' } },
  {
    cells: [[{ id: 'e4', role: 'link', name: 'Ash', link: '/1' }, '.'], [], ['12.00']],
    depth: 1,
    row: true,
    states: ['selected'],
  },
  { cells: [], gap: true },
  { cells: [], opens: { id: 'e5', role: 'frame', scroll: { up: 0, down: 40, left: 0, right: 0 } } },
  { cells: [[{ notice: '(loading)' }]], depth: 1 },
];
const place = { url: 'https://shop.test/', title: 'Shop' };
const pages: PageData[] = [
  {
    ...place,
    lines,
    tabs: [
      { id: 't1', ...place, active: true },
      { id: 't2', url: 'https://help.test/', title: '', active: false },
    ],
    downloads: [{ filename: 'a.pdf', saved: true }],
    scroll: { up: 120, down: 900, left: 0, right: 0 },
    overlay: { role: 'dialog', name: 'Cookies' },
    change: { kind: 'content', added: ['e1'], gone: ['e9'] },
    omitted: { above: [], below: ['Returns', 'Help'] },
  },
  { ...place, title: '', lines: [], change: { kind: 'navigated', added: [], gone: [] } },
  { ...place, lines: [], dialog: { type: 'alert', message: 'Sure?' } },
];
const observations = pages.map((page): Observation => ({ ...page, text: renderPage(page), elements: [] }));

const FORM = `<input aria-label=Name><input aria-label=Code oninput="value = value.toUpperCase()">
  <input aria-label=Key type=password><select aria-label=Size><option>S<option>M</select>
  <input aria-label=Gift type=checkbox><button>Idle</button><a href="/next">Next</a>`;
const PLAYED: Action[][] = [
  [{ command: 'click', target: 'Idle' }],
  [{ command: 'type', target: 'Name', text: 'Ada', submit: true }],
  [{ command: 'type', target: 'Code', text: 'ab' }],
  [
    { command: 'type', target: 'Key', text: 'hush' },
    { command: 'type', target: 'Name', text: '' },
  ],
  [{ command: 'select', target: 'Size', value: 'M' }],
  [
    { command: 'check', target: 'Gift' },
    { command: 'check', target: 'Gift' },
    { command: 'click', target: 'Next' },
  ],
];

test('the compact prompt keeps its wording, whatever results say and whatever states are added', async () => {
  const { perform, see, site } = await open({ '/': FORM, '/next': '<h1>Done</h1>' });
  await see();
  const [observation] = observations;
  const stepOf = (actions: Action[], results: Step['results'], note?: string): Step => ({
    observation,
    decision: { actions, note },
    results,
  });
  const played: Step[] = [];
  for (const actions of PLAYED) {
    const results = [];
    for (const action of actions) results.push({ ...(await perform(action)), message: 'Some later wording.' });
    played.push(stepOf(actions, results));
  }
  const asked = stepOf(
    [{ command: 'ask_user', question: 'Which?' }],
    [{ ok: true, message: 'The user answered: red', pageChanged: false }],
    'Red it is.',
  );
  const error = { kind: 'not_found', message: 'Nothing matches "Pay".' } as const;
  const missed = stepOf(
    [{ command: 'click', target: 'Pay' }, { command: 'back' }],
    [{ ok: false, message: error.message, pageChanged: false, error }],
  );

  const everything = {
    instructions: 'Be brief.',
    variables: { name: 'Ada' },
    secrets: ['pin'],
    output: z.number(),
    earlier: [{ goal: 'Sign in', status: 'succeeded' as const, message: 'Done.' }],
    notices: ['Mind the gap.'],
  };
  const situations = [{ ...everything, history: [asked, ...played] }, { history: [missed] }, {}];
  const prompts = observations.map((page, index) => {
    const context = { goal: 'Buy it', observation: page, actions: new ActionSpace(), today: 'Friday 2030-01-04' };
    const { system, messages } = compactPrompt({ ...context, ...situations[index] });
    return `${system}\n----\n${textOf(messages).replace(site.url, place.url.slice(0, -1))}\n`;
  });
  await expect(prompts.join('====\n')).toMatchFileSnapshot('compact-prompt.txt');
});
