// Measures Tabwright beside its peers, in one run. `--no-peers` keeps to Playwright; names of pages or `acting` narrow it.
import { getEncoding } from 'js-tiktoken';
import * as contenders from './contenders.ts';
import { coverage } from './coverage.ts';
import { CHANGE, FETCH_MS, FIVE_TODOS, PAGES, servePages } from './pages.ts';

const only = process.argv.slice(2).filter((word) => !word.startsWith('--'));
const wanted = (name) => !only.length || only.includes(name);
const SAMPLES = { stdtypes: 5, genindex: 3, table: 3 };
/** What takes this long is measured once. */
const SLOW_MS = 12_000;
const WARM_UP_MS = 1_500;
const encoding = getEncoding('o200k_base');
const counted = new Map();
// Piece by piece as the encoding splits them, since a large page repeats a few pieces a million times.
const countPiece = (piece) => counted.get(piece) ?? counted.set(piece, encoding.encode(piece).length).get(piece);
const countTokens = (text) =>
  text.match(new RegExp(encoding.patStr, 'gu')).reduce((sum, piece) => sum + countPiece(piece), 0);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const starters = { Tabwright: contenders.tabwright, Playwright: contenders.playwright };
if (!process.argv.includes('--no-peers')) {
  starters['Playwright MCP'] = () => contenders.playwrightMcp([]);
  starters['Playwright MCP, tuned'] = () => contenders.playwrightMcp(['--timeout-settle', '0']);
  starters.Stagehand = contenders.stagehand;
}
const site = await servePages();
const running = {};
for (const [name, start] of Object.entries(starters)) running[name] = await start();
const { Tabwright: ours, Playwright: theirs } = running;

async function timed(work) {
  const started = performance.now();
  const text = await work();
  return { ms: performance.now() - started, text };
}

/** The median of several samples, after a warm-up. A contender that fails is reported, not hidden. */
async function measure(samples, before, work) {
  try {
    const results = [];
    const sample = () => before().then(() => timed(work));
    const first = await sample();
    if (first.ms > SLOW_MS) results.push(first);
    else {
      for (let warm = first.ms, rounds = 1; warm < WARM_UP_MS && rounds < 20; rounds++) warm += (await sample()).ms;
      while (results.length < samples) results.push(await sample());
    }
    return { ms: median(results.map(({ ms }) => ms)), results, text: results.at(-1).text };
  } catch (error) {
    return {
      failed: /time(d )?out/i.test(error.message) ? 'timed out' : error.message.replace(/\s+/g, ' ').slice(0, 60),
    };
  }
}

function printTable(title, rows) {
  const columns = Object.keys(Object.values(rows)[0] ?? {});
  console.log(`\n| ${title} | ${columns.join(' | ')} |\n|${'---|'.repeat(columns.length + 1)}`);
  for (const [name, cells] of Object.entries(rows))
    console.log(`| ${name} | ${columns.map((column) => cells[column]).join(' | ')} |`);
}

function put(table, row, column, cell) {
  table[row] = { ...table[row], [column]: cell };
}

const observing = {};
for (const [page, address] of Object.entries(PAGES).filter(([name]) => wanted(name))) {
  const found = {};
  for (const [name, contender] of Object.entries(running).filter(([name]) => !name.includes('tuned'))) {
    const opened = await (async () => {
      await contender.open(site.url + address);
      if (page === 'todomvc') await contender.evaluate(FIVE_TODOS).then(() => contender.open(site.url + address));
    })().catch((error) => error);
    const modes =
      name === 'Tabwright'
        ? { Tabwright: undefined, 'Tabwright, whole page': { maxTokens: Infinity } }
        : { [name]: undefined };
    for (const [label, options] of Object.entries(modes)) {
      const change = () => (opened ? Promise.reject(opened) : contender.evaluate(CHANGE));
      const { ms, text, failed } = await measure(label === 'Tabwright' ? 15 : (SAMPLES[page] ?? 15), change, () =>
        contender.observe(options),
      );
      found[label] = { ms, text, tokens: text && countTokens(text) };
      put(
        observing,
        label,
        page,
        failed ?? `${ms.toFixed(ms < 100 ? 1 : 0)} / ${found[label].tokens.toLocaleString('en')}`,
      );
    }
  }
  const { Tabwright: budgeted, 'Tabwright, whole page': whole, Playwright: base } = found;
  const kept = await coverage(theirs.page, base.text, whole.text, ours.elements());
  if (page === 'form') {
    const first = (contender) =>
      measure(9, () => contender.open(site.url + address).then(() => contender.evaluate(CHANGE)), contender.observe);
    found.first = (await first(theirs)).ms / (await first(ours)).ms;
  }
  put(observing, 'Default: times faster', page, (base.ms / budgeted.ms).toFixed(1));
  put(observing, 'First look at a document: times faster', page, found.first?.toFixed(1) ?? '');
  put(observing, 'Whole page: times faster', page, (base.ms / whole.ms).toFixed(1));
  put(observing, 'Whole page: share of the tokens', page, `${Math.round((100 * whole.tokens) / base.tokens)}%`);
  put(observing, 'Visible controls kept', page, `${kept.controls - kept.lost.length} of ${kept.controls}`);
  put(
    observing,
    'Distinct words kept',
    page,
    kept.words ? `${kept.words - kept.lostWords.length} of ${kept.words}` : '',
  );
  if (kept.lost.length + kept.lostWords.length)
    console.error(page, 'lost:', JSON.stringify([kept.lost.slice(0, 12), kept.lostWords.slice(0, 20)]));
  for (const contender of Object.values(running)) await contender.open(`${site.url}/click`).catch(() => {});
}
if (Object.keys(observing).length) printTable('ms / tokens', observing);

const acting = {};
const JOBS = {
  'Click and observe, 900 elements': '/form-click',
  'The same, one button': '/click',
  'The same, after a fetch': '/fetch',
  'Ten fields': '/fields',
  'Ten fields, as one batch': '/fields',
  'Ten fields, with key listeners': '/keyed-fields',
};
for (const [job, address] of wanted('acting') ? Object.entries(JOBS) : []) {
  const times = {};
  for (const [name, contender] of Object.entries(running)) {
    await contender.open(site.url + address);
    await contender.observe();
    let round = 0;
    const click = async () => ((await contender.click()).includes(`Count ${++round}`) ? 'right' : 'stale');
    const fill = () => contender.fill(`some text ${10 + round++}`, { asBatch: job.includes('batch') });
    // Each sample starts from a page that has finished the last.
    const rest = () =>
      contender.evaluate(
        `new Promise((resolve) => setTimeout(resolve, ${address === '/fetch' ? FETCH_MS + 50 : 30} + Math.random() * 17))`,
      );
    const { ms, results, failed } = await measure(11, rest, address.includes('fields') ? fill : click);
    const stale = results?.filter(({ text }) => text === 'stale').length;
    times[name] = ms;
    put(acting, name, job, failed ?? `${ms.toFixed(0)}${stale ? `, stale ${stale} of ${results.length}` : ''}`);
  }
  put(
    acting,
    'Tabwright ÷ Playwright',
    job,
    ((times.Tabwright - (address === '/fetch' ? FETCH_MS : 0)) / times.Playwright).toFixed(2),
  );
}
if (wanted('acting')) printTable('ms', acting);

await Promise.allSettled(Object.values(running).map((contender) => contender.close()));
site.close();
process.exit();
