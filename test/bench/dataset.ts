// Measures how fast training data is generated, and whether memory grows with it.
// npx tsx test/bench/dataset.ts [--seeds 20] [--parallel N] [--suite builtin] [--dir MINIWOB_PAGES]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { generateDataset } from '../../dist/eval.js';

const { values } = parseArgs({
  options: {
    seeds: { type: 'string', default: '20' },
    parallel: { type: 'string' },
    suite: { type: 'string', default: 'builtin' },
    dir: { type: 'string' },
  },
});

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const megabytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MB`;
const seconds = () => (performance.now() - started) / 1000;

const out = mkdtempSync(path.join(tmpdir(), 'tabwright-dataset-'));
const started = performance.now();
const { examples, episodes, failures, duplicatesRemoved } = await generateDataset({
  out,
  suite: values.suite,
  miniwobDir: values.dir,
  seeds: Number(values.seeds),
  parallel: values.parallel && Number(values.parallel),
  onProgress({ done, total, examples }) {
    if (done % Math.floor(total / 4)) return;
    collectGarbage();
    console.log(
      `${seconds().toFixed(0)} s: ${examples} examples, live heap ${megabytes(process.memoryUsage().heapUsed)}`,
    );
  },
}).finally(() => rmSync(out, { recursive: true }));

for (const { task, seed, reason } of failures) console.log(`${task}, seed ${seed}: ${reason}`);
console.log(
  `${examples} examples from ${episodes.kept} episodes (${episodes.failed} failed, ${duplicatesRemoved} duplicates)`,
);
console.log(
  `${seconds().toFixed(0)} s, which extrapolates to ${Math.round((examples / seconds()) * 600)} in ten minutes`,
);
console.log(`Node's peak memory: ${megabytes(process.resourceUsage().maxRSS * 1024)}`);
