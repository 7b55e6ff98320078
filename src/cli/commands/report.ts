import { runReport } from '../../report/run-report.ts';
import { EXIT } from '../exit-codes.ts';
import { write } from '../files.ts';
import type { CommandHandler } from '../invocation.ts';
import { findRun, shortId } from '../saved-runs.ts';
import { print } from '../terminal.ts';

export const perform: CommandHandler = async ({ args: [name], settings }) => {
  const run = await findRun(name, settings);
  const { out = `run-${shortId(run.id).replace(/[^\w-]/g, '_')}.html` } = settings;
  if (out !== '-') write(out, runReport(run));
  print(out === '-' ? runReport(run) : out);
  return EXIT.ok;
};
