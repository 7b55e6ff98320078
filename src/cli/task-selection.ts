// What `eval` and `dataset` have in common.
import { pathToFileURL } from 'node:url';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { Selection, SuiteName } from '../eval/selection.ts';
import type { Level, Task } from '../eval/task.ts';
import type { Settings } from './settings-schema.ts';
import { printStderr, showStatus } from './terminal.ts';

export async function selectionOf({
  suite,
  tasks,
  levels,
  seeds,
  firstSeed,
  miniwobDir,
}: Settings): Promise<Selection> {
  const parts = suite && (await Promise.all(suite.map(suiteOf))).flat();
  return { suite: parts, tasks, levels: levels as Level[] | undefined, seeds, firstSeed, miniwobDir };
}

async function suiteOf(name: string): Promise<Array<SuiteName | Task>> {
  if (!/\.[cm]?[jt]s$/.test(name)) return [name as SuiteName];
  const exported = await import(pathToFileURL(name).href).catch((cause) => {
    throw new ConfigError(`Cannot load the tasks in ${name}: ${messageOf(cause)}`, { cause });
  });
  const tasks = [...new Set(Object.values(exported).flat())].filter((each) => 'setup' in Object(each));
  if (!tasks.length)
    throw new ConfigError(`${name} exports no task. Export what defineTask gives, or a list of those.`);
  return tasks as Task[];
}

/** One line that changes, in a terminal; in a log, a line for each tenth. */
export function showProgress(
  { quiet }: Settings,
  { done, total }: { done: number; total?: number },
  facts: string,
): void {
  if (quiet) return;
  const line = `${done}${total ? ` of ${total}` : ''} done, ${facts}`;
  if (process.stderr.isTTY && done !== total) showStatus(line);
  else if (done === total || done % Math.ceil((total ?? 1_000) / 10) === 0) printStderr(line);
}
