// Runs the MiniWoB++ oracles, lists each episode short of full reward, and fails if one earns no reward at all.
// npx tsx test/bench/miniwob.ts [--seeds 10] [--first-seed 0] [--planner oracle] [--dir PAGES] [task ...]
import { parseArgs } from 'node:util';
import { evaluate } from '../../dist/eval.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: 'string', default: '10' },
    'first-seed': { type: 'string', default: '0' },
    planner: { type: 'string', default: 'oracle' },
    dir: { type: 'string' },
  },
});

const { tasks, completed, rewarded, total, confidenceInterval } = await evaluate({
  suite: 'miniwob',
  miniwobDir: values.dir,
  planner: values.planner,
  seeds: Number(values.seeds),
  firstSeed: Number(values['first-seed']),
  tasks: positionals.length ? positionals : undefined,
  onProgress({ episode: { task, seed, reward, cause, reason } }) {
    if (cause && values.planner === 'oracle')
      console.log(`${task}, seed ${seed}: reward ${reward}, ${cause}: ${reason}`);
  },
});

const perfect = tasks.filter((task) => task.completionRate === 1).length;
const interval = confidenceInterval.map((bound) => (bound * 100).toFixed(1)).join(' to ');
console.log(`${completed} of ${total} episodes (${interval}%); ${perfect} of ${tasks.length} tasks on every seed`);
console.log(`${rewarded.count} with a reward above zero`);
process.exitCode = values.planner === 'oracle' && rewarded.count < total ? 1 : 0;
