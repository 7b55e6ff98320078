import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { type LocalModel, type LocalOptions, local } from 'tabwright/providers';
import { installed } from './install.ts';
import { CHECKPOINT_FILES, toGguf } from './smollm.ts';

/** The model that the adapter was trained from. */
export const BASE = 'HuggingFaceTB/SmolLM2-135M-Instruct';
/** What examples/fine-tune made. */
export const ADAPTER = fileURLToPath(new URL('adapter', import.meta.url));

/** `local`, with the runtime that this folder installs. In a project of your own, `local(name)` is enough. */
export async function runLocally(name: string, options?: LocalOptions): Promise<LocalModel> {
  const runtime = await import(new URL('node-llama-cpp/dist/index.js', installed('runtime')).href);
  return local(name, { ...options, runtime });
}

/** The path of a SmolLM2 model as GGUF, which is fetched and converted on first use. */
export async function smolLM(repository: string, adapter?: string): Promise<string> {
  const cache = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'tabwright', 'models');
  const tuning = adapter ? `-tuned-${await digestOf(path.join(adapter, 'adapter_model.safetensors'))}` : '';
  const file = path.join(cache, `${path.basename(repository)}${tuning}.gguf`);
  if (existsSync(file)) return file;

  await mkdir(cache, { recursive: true });
  const scratch = await mkdtemp(path.join(cache, 'partial-'));
  try {
    for (const name of CHECKPOINT_FILES) await writeFile(path.join(scratch, name), download(repository, name));
    console.error(`Converting it to ${file}`);
    await writeFile(path.join(scratch, 'model.gguf'), toGguf(scratch, adapter));
    await rename(path.join(scratch, 'model.gguf'), file);
    return file;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function digestOf(file: string): Promise<string> {
  return createHash('sha256')
    .update(await readFile(file))
    .digest('hex')
    .slice(0, 8);
}

async function* download(repository: string, name: string): AsyncGenerator<Uint8Array> {
  const url = `${process.env.HF_ENDPOINT || 'https://huggingface.co'}/${repository}/resolve/main/${name}`;
  try {
    const { ok, status, headers, body } = await fetch(url);
    if (!ok || !body) throw new Error(`status ${status}`);
    const total = Number(headers.get('content-length'));
    const label = `Fetching ${repository}/${name}${total > 1e7 ? ` (${Math.round(total / 1e6)} MB)` : ''}`;
    let done = 0;
    for await (const chunk of body) {
      done += chunk.length;
      if (process.stderr.isTTY && done <= total)
        process.stderr.write(`${label} ${Math.floor((100 * done) / total)}%\r`);
      yield chunk;
    }
    console.error(label.padEnd(label.length + 5));
  } catch (cause) {
    const fix = 'Check the network, name a mirror in HF_ENDPOINT, or name another model in TABWRIGHT_MODEL.';
    throw new Error(`${url} could not be fetched (${(cause as Error).message}). ${fix}`, { cause });
  }
}
