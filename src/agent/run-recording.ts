import type { OutputOf, OutputSchema } from '../actions/standard-schema.ts';
import { ConfigError } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import { idOf, type Recording } from '../replay/recording.ts';
import { Recordings } from '../replay/recordings.ts';
import { misfit } from '../replay/replay.ts';
import { memoryStore } from '../store/memory-store.ts';
import { type AgentOptions, createAgent } from './create-agent.ts';
import type { RunOptions } from './options.ts';

/** An agent's options, and those of a run that a recording leaves open. */
export type RunRecordingOptions<Schema extends OutputSchema = OutputSchema> = Omit<
  AgentOptions,
  'replay' | 'recordings'
> &
  Pick<RunOptions<Schema>, 'variables' | 'output' | 'signal'> & {
    /** `read-write` counts the use, and lets a model repair the recording in the store. Default `read`. */
    replay?: 'read' | 'read-write';
  };

/**
 * Replays one recording, however old, with an agent of its own. Give its JSON, or its id or name in `store`. It needs
 * no model, unless an `output` has to be read from the page.
 */
export async function runRecording<Schema extends OutputSchema = OutputSchema>(
  source: string | Recording,
  { variables: given, output, signal, replay = 'read', ...options }: RunRecordingOptions<Schema> = {},
): Promise<Run<OutputOf<Schema>>> {
  const isStored = typeof source === 'string';
  if (isStored && !options.store)
    throw new ConfigError('runRecording needs a store to look the recording up in, or else the recording itself.');
  if (!isStored && options.store)
    throw new ConfigError(
      'runRecording takes a store only with an id or a name. Use Recordings.add to store this one.',
    );
  const store = options.store ?? memoryStore();
  const recordings = new Recordings(store);
  const recording = await recordings.get(isStored ? source : await recordings.add(source));
  const only = idOf(recording);

  const variables = { ...recording.fixed, ...given };
  const reason = misfit(recording, variables);
  if (reason) throw new ConfigError(`The recording cannot be run: ${reason}.`);
  const agent = createAgent({ ...options, store, replay, recordings: { only, maxAgeDays: Number.POSITIVE_INFINITY } });
  try {
    return await agent.run(recording.goal, { url: recording.url, variables, output, signal });
  } finally {
    await agent.close();
  }
}
