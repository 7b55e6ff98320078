import { runRecording } from '../../agent/run-recording.ts';
import type { Variables } from '../../core/action.ts';
import { ConfigError, isKind } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { clip, squash } from '../../core/text.ts';
import { recordingOf } from '../../replay/record.ts';
import type { Recording } from '../../replay/recording.ts';
import { Recordings } from '../../replay/recordings.ts';
import { percent } from '../../report/format.ts';
import { checkRecord } from '../../store/records.ts';
import { runFormat, runIds } from '../../store/runs.ts';
import { EXIT } from '../exit-codes.ts';
import { fileLabel, readJson } from '../files.ts';
import type { CommandHandler } from '../invocation.ts';
import { outputSchemaOf } from '../library-options.ts';
import { findStoredRun, isFile, requireStore } from '../saved-runs.ts';
import type { Settings } from '../settings-schema.ts';
import { agentOptionsForRun, printOutcome } from '../single-run.ts';
import { printJson, printStderr, printTable, warn } from '../terminal.ts';

/** A recording, or its name in the store; and the values that an earlier run had. */
interface RecordingSource {
  recording: Recording | string;
  variables?: Variables;
}

export const perform: CommandHandler = async ({ args: [name], settings, signal }) => {
  if (name === undefined) return list(settings);
  const { recording, variables } = await find(name, settings);
  const { store, replay, ...options } = await agentOptionsForRun(settings);
  const isStored = typeof recording === 'string';
  const run = await runRecording(recording, {
    ...options,
    ...(isStored && { store }),
    replay: replay === 'read-write' ? replay : 'read',
    variables: { ...variables, ...settings.var },
    output: outputSchemaOf(settings),
    signal,
  });
  return printOutcome(run, settings, isStored);
};

async function find(name: string, settings: Settings): Promise<RecordingSource> {
  if (isFile(name)) {
    const value = readJson(name);
    const isRun = 'status' in Object(value);
    return isRun ? fromRun(checkRecord(value, `in ${fileLabel(name)}`, runFormat)) : { recording: value as Recording };
  }
  const store = requireStore(settings);
  try {
    await new Recordings(store).get(name);
    return { recording: name };
  } catch (error) {
    const isRun = name === 'last' || (await runIds(store)).some((id) => id.startsWith(name));
    if (!isRun) throw error;
    return fromRun(await findStoredRun(name, settings));
  }
}

async function fromRun(run: Run): Promise<RecordingSource> {
  const refuse = (reason: string): never => {
    throw new ConfigError(`The run ${run.id} cannot be replayed: ${reason}.`);
  };
  const last = run.steps.at(-1);
  if (run.status !== 'succeeded' || !last) return refuse(`its status is "${run.status}"`);
  if (last.results.length > 1) refuse('it does not show how the page ended up. Record it with --replay read-write');
  try {
    return { recording: await recordingOf(run, last.observation), variables: run.variables };
  } catch (error) {
    if (isKind(error, 'replay')) refuse(error.message);
    throw error;
  }
}

async function list(settings: Settings): Promise<number> {
  const { recordings, unreadable } = await new Recordings(requireStore(settings)).list();
  for (const { error } of unreadable) warn(error.message);
  const rows = recordings.map(({ id, name = id, stepCount, uses, successRate, goal }) => [
    name,
    stepCount,
    uses,
    successRate === undefined ? '-' : percent(successRate),
    clip(squash(goal), 70),
  ]);
  if (settings.json) printJson(recordings);
  else if (rows.length) printTable([['RECORDING', 'STEPS', 'USES', 'WORKED', 'GOAL'], ...rows]);
  else printStderr('There are no recordings. "tabwright run --replay read-write" makes one.');
  return EXIT.ok;
}
