// Which tasks and seeds are meant.
import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import { closest } from '../core/text.ts';
import { builtinTasks } from './builtin/index.ts';
import { miniwobTasks } from './miniwob/tasks.ts';
import { type Level, levelSchema, type Task, taskSchema } from './task.ts';
import { workTasks } from './work/index.ts';

const SUITES = ['builtin', 'work', 'miniwob', 'miniwob-all'] as const;

/** `work` is long jobs in back-office applications. `miniwob` is the MiniWoB++ tasks that have an oracle, and `miniwob-all` is every one. */
export type SuiteName = (typeof SUITES)[number];

export interface SuiteOptions {
  /** A suite, or a list of suites and tasks of your own. Default `builtin`. */
  suite?: SuiteName | Array<SuiteName | Task>;
  /** A folder that holds the MiniWoB++ pages. By default, pip fetches them into the user's cache on first use. */
  miniwobDir?: string;
}

export interface Selection extends SuiteOptions {
  /** Only the tasks with these names. */
  tasks?: string[];
  /** Only the tasks of these levels. */
  levels?: Level[];
  /** How many seeds each task gets. */
  seeds?: number;
  firstSeed?: number;
}

const suiteName = z.enum(SUITES);

export const suiteShape = {
  suite: z
    .union(
      [suiteName, z.array(z.union([suiteName, taskSchema])).min(1)],
      `expected ${SUITES.join(', ')}, or a list of those and of tasks from defineTask`,
    )
    .optional(),
  miniwobDir: z.string().min(1).optional(),
};

export const selectionShape = {
  ...suiteShape,
  tasks: z.array(z.string()).min(1).optional(),
  levels: z.array(levelSchema).min(1).optional(),
  seeds: z.int().min(1).optional(),
  firstSeed: z.int().min(0).optional(),
};

/** The chosen tasks, easiest level first. */
export async function listTasks({ suite = 'builtin', miniwobDir, tasks, levels }: Selection = {}): Promise<Task[]> {
  const all: Task[] = [];
  for (const part of [suite].flat()) {
    if (typeof part !== 'string') all.push(part);
    else if (part === 'builtin' || part === 'work') all.push(...{ builtin: builtinTasks, work: workTasks }[part]);
    else all.push(...(await miniwobTasks(miniwobDir, part === 'miniwob-all')));
  }
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) < index);
  if (twice) throw new ConfigError(`Two tasks are called "${twice.name}". Give each a name of its own.`);
  checkNames(tasks ?? [], all);
  const chosen = all.filter(({ name, level }) => (tasks?.includes(name) ?? true) && (levels?.includes(level) ?? true));
  if (!chosen.length) throw new ConfigError(`None of the chosen tasks is of level ${levels?.join(' or ')}.`);
  return chosen.sort((a, b) => a.level - b.level);
}

export function checkNames(wanted: string[], tasks: Task[]): void {
  const names = tasks.map(({ name }) => name);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  const meant = closest(unknown, names);
  throw new ConfigError(
    `There is no task "${unknown}" here. ${meant ? `Did you mean "${meant}"?` : `The tasks are ${names.join(', ')}.`}`,
  );
}
