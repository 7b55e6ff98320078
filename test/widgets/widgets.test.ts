// Each widget is operated as a model would, and then asked for its own state.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { ExecutorOptions } from 'tabwright';
import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

const COUNTRIES =
  '<option value="">Choose<option value="gn">Guinea<option value="gw">Guinea-Bissau<option value="no">Norway';

/** `files` are paths within this folder's packages. */
function widget(files: string[], html: string, script: string, options?: ExecutorOptions) {
  const tags = files.map((file) =>
    file.endsWith('.css')
      ? `<link rel="stylesheet" href="/${file}">`
      : `<script ${file.includes('shoelace') ? 'type="module"' : ''} src="/${file}"></script>`,
  );
  return open(
    {
      '/': `<!doctype html>${tags.join('')}<body>${html}<script>${script}</script>`,
      '/upload': 'ok',
      '*': ({ url }, response) => {
        const type = url.endsWith('.css') ? 'text/css' : 'text/javascript';
        if (!/\.(js|css)$/.test(url)) return response.writeHead(404).end();
        return response
          .writeHead(200, { 'content-type': `${type}; charset=utf-8` })
          .end(readFileSync(path.join(import.meta.dirname, 'node_modules', url)));
      },
    },
    options,
  );
}

test('Select2', async () => {
  const { page, perform, see } = await widget(
    ['jquery/dist/jquery.min.js', 'select2/dist/js/select2.min.js', 'select2/dist/css/select2.min.css'],
    `<label for="c">Country</label> <select id="c" style="width:200px">${COUNTRIES}</select>`,
    `$('#c').select2()`,
  );
  expect(await see()).toMatch(/combobox "Country" = "Choose"/);
  await perform({ command: 'select', target: 'Country', value: 'Guinea' });
  expect(await page.evaluate(`$('#c').select2('data')[0].id`)).toBe('gn');
});

test('Tom Select', async () => {
  const { page, perform, perception } = await widget(
    ['tom-select/dist/js/tom-select.complete.min.js', 'tom-select/dist/css/tom-select.css'],
    `<label for="c">Country</label><select id="c">${COUNTRIES}</select>`,
    `const list = new TomSelect('#c')`,
  );
  expect((await perception.observe()).elements.filter(({ role }) => role === 'combobox')).toHaveLength(1);
  await perform({ command: 'select', target: 'Country', value: 'Norway' });
  expect(await page.evaluate('list.getValue()')).toBe('no');
  await perform({ command: 'select', target: 'Country', value: 'Guinea' });
  expect(await page.evaluate('list.getValue()')).toBe('gn');
});

test('Shoelace', async () => {
  const { page, perform } = await widget(
    ['@shoelace-style/shoelace/cdn/shoelace.js', '@shoelace-style/shoelace/cdn/themes/light.css'],
    `<sl-select id="c" label="Country"><sl-option value="gn">Guinea</sl-option><sl-option value="no">Norway</sl-option></sl-select>
     <sl-input id="n" label="Name"></sl-input><sl-switch id="s">Alerts</sl-switch><sl-button onclick="document.title = 'sent'">Send</sl-button>`,
    '',
  );
  await perform({ command: 'select', target: 'Country', value: 'Norway' });
  await perform({ command: 'type', target: 'Name', text: 'Ann' });
  await perform({ command: 'check', target: 'Alerts' });
  await perform({ command: 'click', target: 'Send' });
  expect(await page.evaluate('[c.value, n.value, s.checked, document.title]')).toEqual(['no', 'Ann', true, 'sent']);
});

test('flatpickr', async () => {
  const { executor, page, perform, see } = await widget(
    ['flatpickr/dist/flatpickr.min.js', 'flatpickr/dist/flatpickr.min.css'],
    '<label>Arrival <input id="d"></label>',
    `const picker = flatpickr('#d', { defaultDate: '2027-03-01' })`,
  );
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
  const { page, perform, perception } = await widget(
    ['quill/dist/quill.js', 'quill/dist/quill.snow.css'],
    '<div id="e"><p>old</p></div>',
    `const quill = new Quill('#e', { theme: 'snow' })`,
  );
  const editor = (await perception.observe()).elements.find(({ role }) => role === 'textbox');
  expect(editor.value).toBe('old');
  await perform({ command: 'type', target: editor.id, text: 'First line\nSecond line' });
  expect(await page.evaluate('quill.getText()')).toBe('First line\nSecond line\n');
});

test('CodeMirror', async () => {
  const { page, perform, perception } = await widget(
    ['codemirror/lib/codemirror.js', 'codemirror/lib/codemirror.css'],
    '<p>Source</p><div id="e"></div>',
    `const editor = CodeMirror(e, { value: 'old', lineNumbers: true })`,
  );
  const field = (await perception.observe()).elements.find(({ role }) => role === 'textbox');
  await perform({ command: 'type', target: field.id, text: 'if (a) {\n  go();\n}' });
  expect(await page.evaluate('editor.getValue()')).toBe('if (a) {\n  go();\n}');
});

test('AG Grid', async () => {
  const { page, perform, see } = await widget(
    ['ag-grid-community/dist/ag-grid-community.min.js'],
    '<div id="g" style="height:600px"></div>',
    `const rowData = Array.from({ length: 1000 }, (_, n) => ({ part: 'Part ' + n, stock: n * 3 }));
     const grid = agGrid.createGrid(g, { rowData, columnDefs: [{ field: 'part' }, { field: 'stock' }], rowSelection: { mode: 'multiRow' } })`,
  );
  expect(await see()).toMatch(/"Part 2"\] \| .*"6"/);
  await perform({ command: 'scroll', text: 'Part 120' });
  await perform({ command: 'check', target: { name: 'row selection', near: 'Part 120' } });
  expect(await page.evaluate('grid.getSelectedRows()')).toEqual([{ part: 'Part 120', stock: 360 }]);
});

test('noUiSlider', async () => {
  const { page, perform, see } = await widget(
    ['nouislider/dist/nouislider.min.js', 'nouislider/dist/nouislider.min.css'],
    '<div id="s" style="margin:40px"></div>',
    `noUiSlider.create(s, { start: 20, step: 1, range: { min: 0, max: 100 }, handleAttributes: [{ 'aria-label': 'Volume' }] })`,
  );
  expect(await see()).toContain('slider "Volume" = "20.00" (0 to 100)');
  await perform({ command: 'type', target: 'Volume', text: '63' });
  expect(await page.evaluate('s.noUiSlider.get(true)')).toBeCloseTo(63);
});

test('Dropzone', async () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'upload-'));
  writeFileSync(path.join(folder, 'note.txt'), 'the contents');
  const { page, perform, site } = await widget(
    ['dropzone/dist/min/dropzone.min.js', 'dropzone/dist/min/dropzone.min.css'],
    '<form id="z" action="/upload" class="dropzone"></form>',
    '',
    { policy: { uploadDirs: [folder] } },
  );
  await perform({ command: 'upload', target: 'Drop files here to upload', files: ['note.txt'] });
  await expect
    .poll(() => page.evaluate('z.dropzone.files.map(({ name, status }) => [name, status])'))
    .toEqual([['note.txt', 'success']]);
  expect(site.requests.at(-1).body).toContain('the contents');
});

test.each([false, true])('SortableJS, with its pointer fallback %s', async (forceFallback) => {
  const { page, perform } = await widget(
    ['sortablejs/Sortable.min.js'],
    `<ul id="l">${['Ash', 'Birch', 'Cedar'].map((name) => `<li data-id="${name}" style="padding:12px">${name}`).join('')}</ul>`,
    `const list = Sortable.create(l, { forceFallback: ${forceFallback} })`,
  );
  await perform({ command: 'drag', target: 'Cedar', to: 'Ash' });
  expect(await page.evaluate('list.toArray()')).toEqual(['Cedar', 'Ash', 'Birch']);
});
