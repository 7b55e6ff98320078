// Each widget is operated as a model would, and then asked for its own state.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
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
      '/': `<!doctype html>${tags.join('')}<body>${html}<script src="/widget.js"></script>`,
      '/widget.js': (_, response) => response.setHeader('content-type', 'text/javascript').end(script),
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

const OLD_CODE = Array.from({ length: 200 }, (_, n) => `  step(${n}, "part ${n}");`).join('\n');
const EDITORS = {
  'CodeMirror 5': () =>
    widget(
      ['codemirror/lib/codemirror.js', 'codemirror/lib/codemirror.css'],
      '<p>Source</p><div id="e"></div>',
      `const editor = CodeMirror(e, { value: ${JSON.stringify(OLD_CODE)}, lineNumbers: true });
       const code = () => editor.getValue(), selection = () => editor.getSelection()`,
    ),
  'CodeMirror 6': () => {
    const contents = `import { basicSetup, EditorView } from 'cm6';
      const height = EditorView.theme({ '&': { height: '300px' } });
      const view = new EditorView({ doc: ${JSON.stringify(OLD_CODE)}, extensions: [basicSetup, height], parent: e });
      window.code = () => view.state.doc.toString();
      window.selection = () => view.state.sliceDoc(view.state.selection.main.from, view.state.selection.main.to)`;
    const { outputFiles } = buildSync({
      stdin: { contents, resolveDir: import.meta.dirname },
      bundle: true,
      write: false,
    });
    return widget([], '<p>Source</p><div id="e"></div>', outputFiles[0].text);
  },
  Monaco: async () => {
    const opened = await widget(
      ['monaco-editor/min/vs/loader.js'],
      '<p>Source</p><div id="e" style="height:300px"></div>',
      `require.config({ paths: { vs: '/monaco-editor/min/vs' } });
       require(['vs/editor/editor.main'], () => { window.editor = monaco.editor.create(e, { value: ${JSON.stringify(OLD_CODE)} }) });
       const code = () => editor.getValue(), selection = () => editor.getModel().getValueInRange(editor.getSelection())`,
    );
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
  const { executor, page, perform, perception } = await widget(
    ['@xterm/xterm/lib/xterm.js', '@xterm/xterm/css/xterm.css'],
    '<div id="t"></div>',
    `const terminal = new Terminal({ rows: 6 }); let received = '';
     terminal.open(t); terminal.write('$ ');
     terminal.onData((data) => { received += data; terminal.write(data === '\\r' ? '\\r\\nnotes.txt\\r\\n$ ' : data) })`,
  );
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
  const { executor, page, perform } = await widget(
    [
      'react/umd/react.production.min.js',
      'react-dom/umd/react-dom.production.min.js',
      'dayjs/dayjs.min.js',
      'antd/dist/antd.min.js',
    ],
    '<div id="root"></div>',
    `const { Form, Select } = antd, h = React.createElement;
     const options = Array.from({ length: 40 }, (_, n) => ({ value: n, label: 'Depot ' + n }));
     const field = (name, props) => h(Form.Item, { name, label: name }, h(Select, { options, ...props }));
     function App() {
       [window.form] = Form.useForm();
       return h(Form, { form }, field('Plain'), field('Searched', { showSearch: true, optionFilterProp: 'label' }),
         field('Several', { mode: 'multiple', optionFilterProp: 'label' }));
     }
     ReactDOM.createRoot(root).render(h(App))`,
  );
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
  const { page, perform, see } = await widget(
    ['ag-grid-community/dist/ag-grid-community.min.js'],
    '<div id="g" style="height:600px"></div>',
    `const rowData = Array.from({ length: 1000 }, (_, n) => ({ part: 'Part ' + n, stock: n * 3 }));
     const grid = agGrid.createGrid(g, { rowData, columnDefs: [{ field: 'part' }, { field: 'stock', editable: true }], rowSelection: { mode: 'multiRow' } })`,
  );
  expect(await see()).toMatch(/"Part 2"\] \| .*"6"/);
  await perform({ command: 'scroll', text: 'Part 120' });
  await perform({ command: 'check', target: { name: 'row selection', near: 'Part 120' } });
  expect(await page.evaluate('grid.getSelectedRows()')).toEqual([{ part: 'Part 120', stock: 360 }]);
  await perform({ command: 'click', target: '363', count: 2 });
  await perform({ command: 'type', target: { selector: '.ag-cell-editor input' }, text: '7', submit: true });
  expect(await page.evaluate('grid.getDisplayedRowAtIndex(121).data')).toEqual({ part: 'Part 121', stock: 7 });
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
