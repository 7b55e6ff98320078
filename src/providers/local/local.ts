import { z } from 'zod';
import { abortable, ignore } from '../../core/deadline.ts';
import type { Model, Price } from '../../core/model.ts';
import { aFunction, objectWith } from '../../core/options.ts';
import { createModel } from '../adapter.ts';
import { checkCall, type ModelOptions, modelOptions } from '../options.ts';
import { withPageTargets } from '../schema/step.ts';
import { Engine, type EngineOptions } from './engine.ts';
import { GBNF } from './gbnf.ts';
import { download, type OnProgress, sourceOf } from './model-file.ts';
import { importRuntime, type Runtime } from './runtime.ts';

/** What `local` takes. */
export interface LocalOptions extends Omit<ModelOptions, 'tools' | 'points'>, EngineOptions {
  /** Told of the download, in place of the progress bar on standard error. */
  onProgress?: OnProgress;
  /** The module `node-llama-cpp`, where it is installed out of Tabwright's reach. */
  runtime?: object;
}

/** A model that runs in this process. */
export interface LocalModel extends Model {
  /** Stops a download and frees the memory. The next request loads the model again. */
  close(): Promise<void>;
}

const localOptions = modelOptions.omit({ tools: true, points: true }).extend({
  contextTokens: z.int().positive().optional(),
  threads: z.int().positive().optional(),
  temperature: z.number().min(0).optional(),
  onProgress: aFunction.optional(),
  runtime: objectWith('getLlama', 'the module node-llama-cpp').optional(),
});

const FREE: Price = { inputPerMillion: 0, outputPerMillion: 0 };

/**
 * A GGUF model, from a file or from Hugging Face (`'owner/name:Q4_K_M'`), run by the optional package `node-llama-cpp`.
 * It loads on the first request. It can write only legal commands, aimed at ids that are on the page.
 */
export function local(id: string, options: LocalOptions = {}): LocalModel {
  checkCall('local', id, options, localOptions);
  const source = sourceOf(id);
  let loading: { engine: Promise<Engine>; stop: AbortController } | undefined;

  async function load(signal: AbortSignal): Promise<Engine> {
    const runtime = (options.runtime as Runtime | undefined) ?? (await importRuntime());
    const file = 'file' in source ? source.file : await download(runtime, source.hub, signal, options.onProgress);
    return Engine.load(runtime, file, options);
  }

  function engine(): Promise<Engine> {
    if (loading) return loading.engine;
    const stop = new AbortController();
    loading = { engine: load(stop.signal), stop };
    loading.engine.catch(() => {
      if (loading?.stop === stop) loading = undefined;
    });
    return loading.engine;
  }

  const model = createModel(
    {
      id,
      provider: 'local',
      dialect: GBNF,
      prepare: async (request) => abortable(engine(), request.signal).then(() => withPageTargets(request)),
      send: async (request) => (await engine()).answer(request),
    },
    { ...options, price: options.price ?? FREE },
  );
  return {
    ...model,
    async close() {
      const closing = loading;
      loading = undefined;
      closing?.stop.abort();
      await (await closing?.engine.catch(ignore))?.close();
    },
  };
}
