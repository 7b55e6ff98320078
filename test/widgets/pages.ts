// A page for each widget library.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import type { Route } from '../support/server.ts';

export const OLD_CODE = Array.from({ length: 200 }, (_, n) => `  step(${n}, "part ${n}");`).join('\n');
const COUNTRIES =
  '<option value="">Choose<option value="gn">Guinea<option value="gw">Guinea-Bissau<option value="no">Norway';

/** `files` are paths within this folder's packages. */
function routesOf(files: string[], html: string, script: string): Record<string, Route> {
  const tags = files.map((file) =>
    file.endsWith('.css')
      ? `<link rel="stylesheet" href="/${file}">`
      : `<script ${file.includes('shoelace') ? 'type="module"' : ''} src="/${file}"></script>`,
  );
  return {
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
  };
}

export const PAGES = {
  Select2: () =>
    routesOf(
      ['jquery/dist/jquery.min.js', 'select2/dist/js/select2.min.js', 'select2/dist/css/select2.min.css'],
      `<label for="c">Country</label> <select id="c" style="width:200px">${COUNTRIES}</select>`,
      `$('#c').select2()`,
    ),
  'Tom Select': () =>
    routesOf(
      ['tom-select/dist/js/tom-select.complete.min.js', 'tom-select/dist/css/tom-select.css'],
      `<label for="c">Country</label><select id="c">${COUNTRIES}</select>`,
      `const list = new TomSelect('#c')`,
    ),
  Shoelace: () =>
    routesOf(
      ['@shoelace-style/shoelace/cdn/shoelace.js', '@shoelace-style/shoelace/cdn/themes/light.css'],
      `<sl-select id="c" label="Country"><sl-option value="gn">Guinea</sl-option><sl-option value="no">Norway</sl-option></sl-select>
     <sl-input id="n" label="Name"></sl-input><sl-switch id="s">Alerts</sl-switch><sl-button onclick="document.title = 'sent'">Send</sl-button>`,
      '',
    ),
  flatpickr: () =>
    routesOf(
      ['flatpickr/dist/flatpickr.min.js', 'flatpickr/dist/flatpickr.min.css'],
      '<label>Arrival <input id="d"></label>',
      `const picker = flatpickr('#d', { defaultDate: '2027-03-01' })`,
    ),
  Quill: () =>
    routesOf(
      ['quill/dist/quill.js', 'quill/dist/quill.snow.css'],
      '<div id="e"><p>old</p></div>',
      `const quill = new Quill('#e', { theme: 'snow' })`,
    ),
  'CodeMirror 5': () =>
    routesOf(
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
    return routesOf([], '<p>Source</p><div id="e"></div>', outputFiles[0].text);
  },

  Monaco: () =>
    routesOf(
      ['monaco-editor/min/vs/loader.js'],
      '<p>Source</p><div id="e" style="height:300px"></div>',
      `require.config({ paths: { vs: '/monaco-editor/min/vs' } });
       require(['vs/editor/editor.main'], () => { window.editor = monaco.editor.create(e, { value: ${JSON.stringify(OLD_CODE)} }) });
       const code = () => editor.getValue(), selection = () => editor.getModel().getValueInRange(editor.getSelection())`,
    ),
  'xterm.js': () =>
    routesOf(
      ['@xterm/xterm/lib/xterm.js', '@xterm/xterm/css/xterm.css'],
      '<div id="t"></div>',
      `const terminal = new Terminal({ rows: 6 }); let received = '';
     terminal.open(t); terminal.write('$ ');
     terminal.onData((data) => { received += data; terminal.write(data === '\\r' ? '\\r\\nnotes.txt\\r\\n$ ' : data) })`,
    ),
  'Ant Design': () =>
    routesOf(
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
    ),
  'AG Grid': () =>
    routesOf(
      ['ag-grid-community/dist/ag-grid-community.min.js'],
      '<div id="g" style="height:600px"></div>',
      `const rowData = Array.from({ length: 1000 }, (_, n) => ({ part: 'Part ' + n, stock: n * 3 }));
     const grid = agGrid.createGrid(g, { rowData, columnDefs: [{ field: 'part' }, { field: 'stock', editable: true }], rowSelection: { mode: 'multiRow' } })`,
    ),
  noUiSlider: () =>
    routesOf(
      ['nouislider/dist/nouislider.min.js', 'nouislider/dist/nouislider.min.css'],
      '<div id="s" style="margin:40px"></div>',
      `noUiSlider.create(s, { start: 20, step: 1, range: { min: 0, max: 100 }, handleAttributes: [{ 'aria-label': 'Volume' }] })`,
    ),
  Dropzone: () =>
    routesOf(
      ['dropzone/dist/min/dropzone.min.js', 'dropzone/dist/min/dropzone.min.css'],
      '<form id="z" action="/upload" class="dropzone"></form>',
      '',
    ),
  SortableJS: (forceFallback = false) =>
    routesOf(
      ['sortablejs/Sortable.min.js'],
      `<ul id="l">${['Ash', 'Birch', 'Cedar'].map((name) => `<li data-id="${name}" style="padding:12px">${name}`).join('')}</ul>`,
      `const list = Sortable.create(l, { forceFallback: ${forceFallback} })`,
    ),
};
