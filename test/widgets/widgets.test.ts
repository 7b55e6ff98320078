// Each widget is operated as a model would, and then asked for its own state.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';
import { OLD_CODE, PAGES } from './pages.ts';

test('Select2', async () => {
  const { page, perform, see } = await open(PAGES.Select2());
  expect(await see()).toMatch(/combobox "Country" = "Choose"/);
  await perform({ command: 'select', target: 'Country', value: 'Guinea' });
  expect(await page.evaluate(`$('#c').select2('data')[0].id`)).toBe('gn');
});

test('Tom Select', async () => {
  const { page, perform, perception } = await open(PAGES['Tom Select']());
  expect((await perception.observe()).elements.filter(({ role }) => role === 'combobox')).toHaveLength(1);
  await perform({ command: 'select', target: 'Country', value: 'Norway' });
  expect(await page.evaluate('list.getValue()')).toBe('no');
  await perform({ command: 'select', target: 'Country', value: 'Guinea' });
  expect(await page.evaluate('list.getValue()')).toBe('gn');
});

test('Shoelace', async () => {
  const { page, perform } = await open(PAGES.Shoelace());
  await perform({ command: 'select', target: 'Country', value: 'Norway' });
  await perform({ command: 'type', target: 'Name', text: 'Ann' });
  await perform({ command: 'check', target: 'Alerts' });
  await perform({ command: 'click', target: 'Send' });
  expect(await page.evaluate('[c.value, n.value, s.checked, document.title]')).toEqual(['no', 'Ann', true, 'sent']);
});

test('flatpickr', async () => {
  const { executor, page, perform, see } = await open(PAGES.flatpickr());
  expect((await executor.execute({ command: 'type', target: 'Arrival', text: '2027-04-09' })).message).toContain(
    'click it and choose',
  );
  await perform({ command: 'click', target: 'Arrival' });
  await perform({ command: 'select', target: 'Month', value: 'April' });
  expect(await see()).toContain('"April 9, 2027"');
  await perform({ command: 'click', target: 'April 9, 2027' });
  expect(await page.evaluate(`picker.formatDate(picker.selectedDates[0], 'Y-m-d')`)).toBe('2027-04-09');
});

test('Quill', async () => {
  const { page, perform, perception } = await open(PAGES.Quill());
  const editor = (await perception.observe()).elements.find(({ role }) => role === 'textbox');
  expect(editor.value).toBe('old');
  await perform({ command: 'type', target: editor.id, text: 'First line\nSecond line' });
  expect(await page.evaluate('quill.getText()')).toBe('First line\nSecond line\n');
});

const EDITORS = {
  'CodeMirror 5': () => open(PAGES['CodeMirror 5']()),
  'CodeMirror 6': () => open(PAGES['CodeMirror 6']()),
  Monaco: async () => {
    const opened = await open(PAGES.Monaco());
    await opened.page.getByText('"part 1"').waitFor();
    return opened;
  },
};

test.each(Object.entries(EDITORS))('%s', async (_, make) => {
  const { executor, page, perform, perception } = await make();
  const fields = (await perception.observe()).elements.filter(({ role }) => role === 'textbox');
  expect(fields).toMatchObject([{ states: expect.arrayContaining(['partial']) }]);
  const target = fields[0].id;

  await perform({ command: 'select_text', target, text: '"part 3"' });
  expect(await page.evaluate('selection()')).toBe('"part 3"');

  const edited = await perform({ command: 'type', target, replace: 'step(150, "part 150")', text: 'stop()' });
  expect(await page.evaluate('code()')).toBe(OLD_CODE.replace('step(150, "part 150")', 'stop()'));
  expect(edited.message).toMatch(/^Replaced .* with "stop\(\)" in e\d+ \([^)]*\)\.$/);
  expect((await executor.execute({ command: 'type', target, replace: '"part 19', text: '' })).error?.kind).toBe(
    'ambiguous',
  );

  for (const text of [OLD_CODE.replaceAll('step', 'walk'), 'if (a) {\n  go();\n}', 'call("one")', '']) {
    await perform({ command: 'type', target, text });
    expect(await page.evaluate('code()')).toBe(text);
  }
});

test('xterm.js', async () => {
  const { executor, page, perform, perception } = await open(PAGES['xterm.js']());
  const fields = (await perception.observe()).elements.filter(({ role }) => role === 'textbox');
  expect(fields).toHaveLength(1);
  const target = fields[0].id;
  await perform({ command: 'type', target, text: 'ls -A "Café"', submit: true });
  expect((await executor.execute({ command: 'type', target, text: 'cd\nrm x' })).error?.kind).toBe('invalid');
  expect(await page.evaluate('received')).toBe('ls -A "Café"\r');
  expect(await page.evaluate('terminal.buffer.active.getLine(0).translateToString(true)')).toBe('$ ls -A "Café"');
  expect((await perception.observe()).text).toContain('notes.txt');
});

test("Ant Design's Select", async () => {
  const { executor, page, perform } = await open(PAGES['Ant Design']());
  const values = () => page.evaluate('form.getFieldsValue()');
  await perform({ command: 'select', target: 'Plain', value: 'Depot 31' });
  await perform({ command: 'select', target: 'Searched', value: 'Depot 27' });
  await perform({ command: 'select', target: 'Several', value: ['Depot 2', 'Depot 35'] });
  expect(await values()).toEqual({ Plain: 31, Searched: 27, Several: [2, 35] });
  await perform({ command: 'select', target: 'Several', value: ['Depot 2', 'Depot 4'] });
  await perform({ command: 'press', key: 'Escape' });
  await perform({ command: 'select', target: 'Plain', value: 'Depot 3' });
  expect(await values()).toEqual({ Plain: 3, Searched: 27, Several: [2, 35, 4] });
  const both = await executor.execute({ command: 'select', target: 'Plain', value: ['Depot 4', 'Depot 5'] });
  expect(both.error?.kind).toBe('validation');
});

test('AG Grid', async () => {
  const { page, perform, see } = await open(PAGES['AG Grid']());
  expect(await see()).toMatch(/"Part 2"\] \| .*"6"/);
  await perform({ command: 'scroll', text: 'Part 120' });
  await perform({ command: 'check', target: { name: 'row selection', near: 'Part 120' } });
  expect(await page.evaluate('grid.getSelectedRows()')).toEqual([{ part: 'Part 120', stock: 360 }]);
  await perform({ command: 'click', target: '363', count: 2 });
  await perform({ command: 'type', target: { selector: '.ag-cell-editor input' }, text: '7', submit: true });
  expect(await page.evaluate('grid.getDisplayedRowAtIndex(121).data')).toEqual({ part: 'Part 121', stock: 7 });
});

test('noUiSlider', async () => {
  const { page, perform, see } = await open(PAGES.noUiSlider());
  expect(await see()).toContain('slider "Volume" = "20.00" (0 to 100)');
  await perform({ command: 'type', target: 'Volume', text: '63' });
  expect(await page.evaluate('s.noUiSlider.get(true)')).toBeCloseTo(63);
});

test('Dropzone', async () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'upload-'));
  writeFileSync(path.join(folder, 'note.txt'), 'the contents');
  const { page, perform, site } = await open(PAGES.Dropzone(), { policy: { uploadDirs: [folder] } });
  await perform({ command: 'upload', target: 'Drop files here to upload', files: ['note.txt'] });
  await expect
    .poll(() => page.evaluate('z.dropzone.files.map(({ name, status }) => [name, status])'))
    .toEqual([['note.txt', 'success']]);
  expect(site.requests.at(-1).body).toContain('the contents');
});

test.each([false, true])('SortableJS, with its pointer fallback %s', async (forceFallback) => {
  const { page, perform } = await open(PAGES.SortableJS(forceFallback));
  await perform({ command: 'drag', target: 'Cedar', to: 'Ash' });
  expect(await page.evaluate('list.toArray()')).toEqual(['Cedar', 'Ash', 'Birch']);
});
