// Measures how fast training data is generated, in wall time and in the CPU time of Node and the browser together.
// npx tsx test/bench/dataset.ts [--seeds 20] [--parallel 4] [--suite builtin] [--dir MINIWOB_PAGES]
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { generateDataset } from '../../dist/eval.js';
import { Session } from '../../dist/index.js';

const { values } = parseArgs({
  options: {
    seeds: { type: 'string', default: '20' },
    parallel: { type: 'string', default: '4' },
    suite: { type: 'string', default: 'builtin' },
    dir: { type: 'string' },
  },
});

const session = await Session.launch();
const browser = session.page.context().browser();
const cdp = await browser.newBrowserCDPSession();
// A renderer takes its CPU time with it when it exits, so each process is remembered as it was last seen.
const byProcess = new Map();
async function sample() {
  for (const { id, cpuTime } of (await cdp.send('SystemInfo.getProcessInfo')).processInfo) byProcess.set(id, cpuTime);
  const { user, system } = process.cpuUsage();
  return { node: (user + system) / 1e6, browser: [...byProcess.values()].reduce((sum, each) => sum + each, 0) };
}

const out = mkdtempSync(path.join(tmpdir(), 'tabwright-dataset-'));
const [before, started] = [await sample(), performance.now()];
const { examples, episodes, duplicatesRemoved } = await generateDataset({
  out,
  browser,
  suite: values.suite,
  miniwobDir: values.dir,
  seeds: Number(values.seeds),
  parallel: Number(values.parallel),
  onProgress: ({ done, total }) => (done % 4 === 0 || done === total) && sample(),
});
const [after, seconds] = [await sample(), (performance.now() - started) / 1000];
await session.close();
rmSync(out, { recursive: true });

const each = (part) => ((after[part] - before[part]) / examples).toFixed(3);
console.log(
  `${examples} examples from ${episodes.kept} episodes (${episodes.failed} failed, ${duplicatesRemoved} duplicates)`,
);
console.log(
  `${seconds.toFixed(0)} s, or ${Math.round((examples / seconds) * 600)} in ten minutes, at load ${loadavg()[0].toFixed(1)}`,
);
console.log(`CPU-seconds per example: ${each('node')} in Node, ${each('browser')} in the browser`);
console.log(`Node's peak memory: ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
