// Takes a tiny random model through the whole recipe: dataset, a few training steps, GGUF, local().
// PYTHON=.venv/bin/python npx tsx test/real-model/recipe.ts
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { compactPrompt } from 'tabwright';
import { generateDataset } from 'tabwright/eval';
import { readSafetensors } from '../../examples/start/safetensors.ts';
import { runLocally } from '../../examples/start/small-model.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'tabwright-recipe-'));
const at = (name: string) => path.join(folder, name);

function python(script: string, ...args: string[]) {
  const file = fileURLToPath(new URL(`../../examples/fine-tune/${script}`, import.meta.url));
  execFileSync(process.env.PYTHON ?? 'python3', [file, ...args], { stdio: 'inherit' });
}

try {
  await generateDataset({ out: at('data'), tasks: ['press-button'], seeds: 4, validation: 0, prompt: compactPrompt });
  python('tiny_base.py', at('base'));
  python('train.py', at('data'), at('out'), '--base', at('base'), '--steps', '4');

  // Half of each LoRA pair starts as zeros.
  for (const [name, read] of readSafetensors(readFileSync(at('out/adapter/adapter_model.safetensors'))))
    assert(read().values.some(Math.abs), `${name} was not trained`);

  const model = await runLocally(at('out/model.gguf'), { threads: 1 });
  const messages = [{ role: 'user' as const, content: [{ type: 'text' as const, text: 'Ready?' }] }];
  assert.match((await model.generate({ system: '', messages, schema: { type: 'boolean' } })).text, /^(true|false)$/);
  await model.close();
  console.log('The recipe works.');
} finally {
  rmSync(folder, { recursive: true });
}
