// Measures a model on seeds that were not trained on:
// npx tsx examples/fine-tune/measure.ts [FILE.gguf | tuned | untuned | random] [--on miniwob | held-out | builtin | …]
import { writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { compactPrompt } from 'tabwright';
import { type EvaluateOptions, evaluate, evaluationReport, type Selection } from 'tabwright/eval';
import { ADAPTER, BASE, runLocally, smolLM } from '../start/small-model.ts';
import { todomvc } from '../start/todomvc.ts';
import { HELD_OUT, MINIWOB_CORE } from './tasks.ts';

const SELECTIONS: Record<string, Selection> = {
  miniwob: { suite: 'miniwob', tasks: MINIWOB_CORE },
  'held-out': { suite: ['miniwob', 'builtin'], tasks: HELD_OUT },
  builtin: { suite: 'builtin' },
  work: { suite: 'work' },
  todomvc: { suite: [todomvc] },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    on: { type: 'string', default: 'miniwob' },
    seeds: { type: 'string', default: '2' },
    steps: { type: 'string', default: '8' },
    'first-seed': { type: 'string', default: '0' },
    threads: { type: 'string' },
    resume: { type: 'string' },
    report: { type: 'string' },
  },
});
const [name = 'tuned'] = positionals;
const selection = SELECTIONS[values.on];
if (!selection) throw new Error(`--on takes one of ${Object.keys(SELECTIONS).join(', ')}.`);

async function contender(): Promise<EvaluateOptions> {
  const limits = { maxSteps: Number(values.steps) };
  if (name === 'random') return { planner: 'random', agent: { limits } };
  const file = /^(un)?tuned$/.test(name) ? await smolLM(BASE, name === 'tuned' ? ADAPTER : undefined) : name;
  const model = await runLocally(file, { maxOutputTokens: 300, threads: Number(values.threads) || undefined });
  // The compact prompt explains nothing, which would be unfair to a model that was not trained on it.
  const prompting = name === 'untuned' ? { maxActions: 1 } : { prompt: compactPrompt };
  return { model, agent: { ...prompting, vision: 'never', limits } };
}

const result = await evaluate({
  ...selection,
  ...(await contender()),
  name,
  seeds: Number(values.seeds),
  firstSeed: Number(values['first-seed']),
  resume: values.resume,
});
for (const { task, completed, total } of [...result.tasks, { ...result, task: 'all' }])
  console.log(`${task.padEnd(28)} ${completed}/${total}`);
console.log('False claims:', result.falseClaims);
console.log('Failures by cause:', result.causes);
if (values.report) await writeFile(values.report, evaluationReport([result]));
