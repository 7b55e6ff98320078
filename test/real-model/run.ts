// Runs an open model through createAgent, openaiCompatible and llama-server, on pages that others wrote:
// npx tsx test/real-model/run.ts [--tuned | --model FILE.gguf] [--seeds 3] [--verbose]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { compactPrompt, createEvents } from 'tabwright';
import { evaluate } from 'tabwright/eval';
import { openaiCompatible } from 'tabwright/providers';
import { ADAPTER, BASE, smolLM } from '../../examples/start/small-model.ts';
import { todomvc } from '../../examples/start/todomvc.ts';
import { freePort } from '../support/port.ts';

const UNTUNED = 'HuggingFaceTB/SmolLM2-360M-Instruct';
const TASKS = 'todomvc,click-button,click-link,click-dialog,click-option,enter-text,login-user';

const { values } = parseArgs({
  options: {
    model: { type: 'string' },
    tuned: { type: 'boolean' },
    tasks: { type: 'string', default: TASKS },
    seeds: { type: 'string', default: '3' },
    'first-seed': { type: 'string', default: '0' },
    resume: { type: 'string' },
    verbose: { type: 'boolean' },
  },
});

async function startServer(file: string) {
  const port = await freePort();
  const options = ['--model', file, '--port', String(port), '--ctx-size', '4096', '--parallel', '1'];
  const server = spawn(process.env.LLAMA_SERVER ?? 'llama-server', options, { stdio: 'ignore' });
  process.on('exit', () => server.kill('SIGKILL'));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  await once(server, 'spawn').catch(() => {
    throw new Error("llama-server was not found. Install llama.cpp, or give the program's path in LLAMA_SERVER.");
  });
  server.unref();
  while (!(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`llama-server could not serve ${file}.`);
    await delay(250);
  }
  return `http://127.0.0.1:${port}/v1`;
}

const file = values.model ?? (await (values.tuned ? smolLM(BASE, ADAPTER) : smolLM(UNTUNED)));
const prompting = values.tuned ? { prompt: compactPrompt } : { maxActions: 1 };
const baseURL = await startServer(file);
const events = createEvents();
if (values.verbose) events.on('model', ({ prompt, reply }) => console.error(`${prompt}\n=> ${reply}\n`));

const result = await evaluate({
  model: openaiCompatible(basename(file), { baseURL, temperature: 0, maxOutputTokens: 160 }),
  agent: { ...prompting, events, vision: 'never', idsOnly: true, limits: { maxSteps: 4 } },
  suite: ['miniwob', todomvc],
  tasks: values.tasks.split(','),
  seeds: Number(values.seeds),
  firstSeed: Number(values['first-seed']),
  resume: values.resume,
  parallel: 1,
});
for (const { task, completed, total } of [...result.tasks, { ...result, task: 'all' }])
  console.log(`${task.padEnd(16)} ${completed}/${total}`);
console.log('Failures by cause:', result.causes, 'False claims:', result.falseClaims);
