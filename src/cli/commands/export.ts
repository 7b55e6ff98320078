import { toPlaywrightTest } from '../../export/playwright-test.ts';
import { EXIT } from '../exit-codes.ts';
import { write } from '../files.ts';
import type { CommandHandler } from '../invocation.ts';
import { findRun } from '../saved-runs.ts';
import { print, warn } from '../terminal.ts';

export const perform: CommandHandler = async ({ args: [name], settings }) => {
  const problems: string[] = [];
  const onProblem = (problem: string): unknown => problems.push(problem);
  const source = toPlaywrightTest(await findRun(name, settings), { title: settings.title, onProblem });
  if (settings.out) write(settings.out, source);
  else print(source.trimEnd());
  problems.forEach(warn);
  return problems.length ? EXIT.failed : EXIT.ok;
};
