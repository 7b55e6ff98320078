// Runs the MiniWoB++ oracles, and fails unless each earns full reward on every seed.
// npx tsx test/bench/miniwob.ts [--seeds 10] [--planner oracle] [--dir PAGES] [task ...]
import { parseArgs } from 'node:util';
import { evaluate } from '../../dist/eval.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: 'string', default: '10' },
    planner: { type: 'string', default: 'oracle' },
    dir: { type: 'string' },
  },
});

const { tasks, completed, total, confidenceInterval } = await evaluate({
  suite: 'miniwob',
  miniwobDir: values.dir,
  planner: values.planner,
  seeds: Number(values.seeds),
  tasks: positionals.length ? positionals : undefined,
  onProgress({ episode: { task, seed, cause, reason } }) {
    if (cause && values.planner === 'oracle') console.log(`${task}, seed ${seed}: ${cause}: ${reason}`);
  },
});

const perfect = tasks.filter((task) => task.completionRate === 1).length;
const interval = confidenceInterval.map((bound) => (bound * 100).toFixed(1)).join(' to ');
console.log(`${completed} of ${total} episodes (${interval}%); ${perfect} of ${tasks.length} tasks on every seed`);
process.exitCode = values.planner === 'oracle' && completed < total ? 1 : 0;
