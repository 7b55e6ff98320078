// A job for each widget library, and what the widget then says of its own state.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Action, type AgentOptions, type Basis, createAgent, type Target } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect } from 'vitest';
import { newPage } from '../support/browser.ts';
import type { PAGES } from './pages.ts';

export interface Job {
  goal: string;
  /** One for each reply. */
  actions: Action[];
  /** An expression, and its value once the job is done. */
  state: [string, unknown];
}

const select = (target: string, value: string | string[]): Action => ({ command: 'select', target, value });
const coding = (target: Target): Job => ({
  goal: 'Find part 25, and then replace the source with: retry(3)',
  actions: [
    { command: 'scroll', text: 'part 25' },
    { command: 'type', target, text: 'retry(3)' },
  ],
  state: ['code()', 'retry(3)'],
});

export const JOBS: Record<keyof typeof PAGES, Job> = {
  Select2: { goal: 'Choose Guinea', actions: [select('Country', 'Guinea')], state: ['c.value', 'gn'] },
  'Tom Select': { goal: 'Choose Norway', actions: [select('Country', 'Norway')], state: ['list.getValue()', 'no'] },
  Shoelace: {
    goal: 'Send Ann of Norway, with alerts',
    actions: [
      select('Country', 'Norway'),
      { command: 'type', target: 'Name', text: 'Ann' },
      { command: 'check', target: 'Alerts' },
      { command: 'click', target: 'Send' },
    ],
    state: ['[c.value, n.value, s.checked, document.title]', ['no', 'Ann', true, 'sent']],
  },
  flatpickr: {
    goal: 'Arrive on April 9, 2027',
    actions: [
      { command: 'click', target: 'Arrival' },
      select('Month', 'April'),
      { command: 'click', target: 'April 9, 2027' },
    ],
    state: ['d.value', '2027-04-09'],
  },
  Quill: {
    goal: 'Write two lines',
    actions: [{ command: 'type', target: { selector: '.ql-editor' }, text: 'First line\nSecond line' }],
    state: ['quill.getText()', 'First line\nSecond line\n'],
  },
  'CodeMirror 5': coding({ selector: '#e' }),
  'CodeMirror 6': coding({ selector: '#e' }),
  Monaco: coding('editor'),
  'xterm.js': {
    goal: 'List the files',
    actions: [{ command: 'type', target: 'editor', text: 'ls -A', submit: true }],
    state: ['received', 'ls -A\r'],
  },
  'Ant Design': {
    goal: 'Choose Depot 31, then Depot 27, then Depot 2 and Depot 35',
    actions: [select('Plain', 'Depot 31'), select('Searched', 'Depot 27'), select('Several', ['Depot 2', 'Depot 35'])],
    state: ['form.getFieldsValue()', { Plain: 31, Searched: 27, Several: [2, 35] }],
  },
  'AG Grid': {
    goal: 'Select Part 120',
    actions: [
      { command: 'scroll', text: 'Part 120' },
      { command: 'check', target: { name: 'row selection', near: 'Part 120' } },
    ],
    state: ['grid.getSelectedRows()', [{ part: 'Part 120', stock: 360 }]],
  },
  noUiSlider: {
    goal: 'Set the volume to 63',
    actions: [{ command: 'type', target: 'Volume', text: '63' }],
    state: ['s.noUiSlider.get()', '63.00'],
  },
  Dropzone: {
    goal: 'Upload note.txt',
    actions: [{ command: 'upload', target: 'Drop files here to upload', files: ['note.txt'] }],
    state: ['z.dropzone.files.map(({ name, status }) => [name, status])', [['note.txt', 'success']]],
  },
  SortableJS: {
    goal: 'Put Cedar before Ash',
    actions: [{ command: 'drag', target: 'Cedar', to: 'Ash' }],
    state: ['list.toArray()', ['Cedar', 'Ash', 'Birch']],
  },
};

/** Does a job on a new page, and checks the widget. The agent has a model unless it only reads recordings. */
export async function doJob(
  { goal, actions, state: [expression, value] }: Job,
  { url, folder, basis, ...options }: AgentOptions & { url: string; folder: string; basis?: Basis },
) {
  writeFileSync(path.join(folder, 'note.txt'), 'the contents');
  const replies = [...actions, { command: 'finish', status: 'succeeded', message: 'Done.' }];
  const model =
    options.replay === 'read' ? undefined : scriptedModel(replies.map((action) => ({ actions: [action], basis })));
  const page = await newPage();
  await using agent = createAgent({ model, page, policy: { uploadDirs: [folder] }, ...options });
  const run = await agent.run(goal, { url });
  expect(run.steps.flatMap(({ results }) => results.filter(({ ok }) => !ok))).toEqual([]);
  expect(run.status, run.message).toBe('succeeded');
  await expect.poll(() => page.evaluate(expression)).toEqual(value);
  await page.close();
}
