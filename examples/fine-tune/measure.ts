// Measures a model on seeds that were not trained on:
// npx tsx examples/fine-tune/measure.ts [FILE.gguf | tuned | untuned | random] [--on trained | todomvc | unseen]
import { writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { compactPrompt } from 'tabwright';
import { type EvaluateOptions, evaluate, evaluationReport, type Selection } from 'tabwright/eval';
import { ADAPTER, BASE, runLocally, smolLM } from '../start/small-model.ts';
import { todomvc } from '../start/todomvc.ts';
import { MINIWOB_MIX, UNSEEN } from './tasks.ts';

const SELECTIONS: Record<string, Selection> = {
  trained: { suite: 'miniwob', tasks: MINIWOB_MIX.flatMap(({ tasks }) => tasks) },
  todomvc: { suite: [todomvc] },
  unseen: { suite: ['miniwob-all', 'builtin'], tasks: UNSEEN },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    on: { type: 'string', default: 'trained' },
    seeds: { type: 'string', default: '20' },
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
  const limits = { maxSteps: 5 };
  if (name === 'random') return { planner: 'random', agent: { limits } };
  const file = /^(un)?tuned$/.test(name) ? await smolLM(BASE, name === 'tuned' ? ADAPTER : undefined) : name;
  const model = await runLocally(file, { maxOutputTokens: 200, threads: Number(values.threads) || undefined });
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
console.log('Failures by cause:', result.causes);
if (values.report) await writeFile(values.report, evaluationReport([result]));
