import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { checkSignal } from '../../core/deadline.ts';
import { ConfigError, causeOf } from '../../core/errors.ts';
import type { Runtime } from './runtime.ts';

/** Told of a download's progress, in bytes. */
export type OnProgress = (progress: { done: number; total: number }) => void;

export type ModelSource = { file: string } | { hub: string };

/** `owner/name`, `owner/name:Q4_K_M` or `owner/name/file.gguf`. */
const HUB_ID = /^\w[\w.-]*\/[\w.-]+(?:(?<!\.gguf)(?::\w+)?|(?:\/\w[\w.-]*)+\.gguf)$/;
const BAR_WIDTH = 24;

export function sourceOf(name: string): ModelSource {
  const file = path.resolve(name.replace(/^~(?=[/\\])/, homedir()));
  if (existsSync(file) && statSync(file).isFile()) return { file };
  if (!existsSync(file) && HUB_ID.test(name)) return { hub: name };
  throw new ConfigError(
    `local: there is no file ${file}. Name a GGUF file, or a Hugging Face repository as 'owner/name:Q4_K_M'.`,
  );
}

/** The path of a model from the hub, which is downloaded to the cache on first use. */
export async function download(
  runtime: Runtime,
  hub: string,
  signal: AbortSignal,
  onProgress: OnProgress = progressBar(hub),
): Promise<string> {
  try {
    return await runtime.resolveModelFile(`hf:${hub}`, {
      directory: path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'tabwright', 'models'),
      // Its own bar goes to standard output, where a program's result or an MCP stream belongs.
      cli: false,
      signal,
      onProgress: ({ downloadedSize: done, totalSize: total }) => onProgress({ done, total }),
    });
  } catch (cause) {
    checkSignal(signal);
    throw new ConfigError(
      `local: ${hub} is not a file here, and could not be fetched from Hugging Face (${causeOf(cause)}). The repository must hold GGUF files; a gated one needs HF_TOKEN.`,
      { cause },
    );
  }
}

/** Redrawn in place on a terminal; a log gets a line for each quarter. */
function progressBar(name: string, out = process.stderr): OnProgress {
  const grain = out.isTTY ? 1 : 25;
  let shown: number | undefined;
  return ({ done, total }) => {
    const percent = total > 0 ? Math.floor((100 * done) / total / grain) * grain : shown;
    if (percent === undefined || percent === shown) return;
    shown = percent;
    const bar = '#'.repeat(Math.round((BAR_WIDTH * percent) / 100)).padEnd(BAR_WIDTH);
    out.write(
      `${name} [${bar}] ${percent}% of ${Math.round(total / 1e6)} MB${out.isTTY && percent < 100 ? '\r' : '\n'}`,
    );
  };
}
