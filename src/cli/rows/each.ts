// One goal for each row of a file.
import { randomUUID } from 'node:crypto';
import type { Agent } from '../../agent/agent.ts';
import { createAgent } from '../../agent/create-agent.ts';
import type { RunOptions } from '../../agent/options.ts';
import { ConfigError } from '../../core/errors.ts';
import { placeholdersIn } from '../../core/placeholders.ts';
import type { Run } from '../../core/run.ts';
import { Recordings } from '../../replay/recordings.ts';
import { isServiceFailure } from '../exit-codes.ts';
import { checkWritable, isSameFile } from '../files.ts';
import type { Invocation } from '../invocation.ts';
import { agentOptionsOf, limitsOf, NO_MODEL, outputSchemaOf, withPrompts } from '../library-options.ts';
import { loggedEvents } from '../logs.ts';
import { requireStore } from '../saved-runs.ts';
import type { Settings } from '../settings-schema.ts';
import { warn } from '../terminal.ts';
import { nextStepFor, type RowState, RowsJob } from './job.ts';
import { type Rows, readRows } from './read-rows.ts';
import { openResults } from './results.ts';
import { RowsSummary } from './summary.ts';

const MOST_BREAKDOWNS_IN_A_ROW = 3;

export async function runEach(file: string, { args: [goal = ''], settings, signal }: Invocation): Promise<number> {
  const { url, var: shared = {}, strategy, verify, dryRun, replay = 'read-write' } = settings;
  const sheet = await sheetFor(file, goal, settings);
  const store = requireStore(settings);
  // A row that was only rehearsed must not count as done.
  const name = dryRun ? `dry-run-${randomUUID().slice(0, 8)}` : settings.id;
  const job = await RowsJob.open(store, sheet, { goal, url, shared }, name);
  if (!settings.model && (replay === 'off' || !(await new Recordings(store).list()).recordings.length))
    throw new ConfigError(NO_MODEL);

  const options = { url, strategy, verify, signal, output: outputSchemaOf(settings), limits: limitsOf(settings) };
  const events = loggedEvents(settings);
  events.on(
    'replay',
    ({ outcome, reason }) => outcome === 'unsaved' && warn(`${reason} The next row needs the model too.`),
  );
  const agent = createAgent(withPrompts({ ...agentOptionsOf(settings), store, replay, events }, settings));
  const addResult = openResults(sheet, settings);
  const summary = new RowsSummary(sheet.rows.length, settings);
  let breakdowns = 0;
  try {
    for (const row of sheet.rows) {
      const state = await job.stateOf(row);
      const isHalted = signal.aborted || breakdowns >= MOST_BREAKDOWNS_IN_A_ROW;
      const variables = { ...shared, ...row.variables };
      const fresh = isHalted ? undefined : await advance(agent, goal, state, { ...options, variables });
      if (fresh) breakdowns = isServiceFailure(fresh.error?.kind) ? breakdowns + 1 : 0;
      addResult(row, fresh ?? state.latest);
      summary.add(state, fresh);
    }
  } finally {
    await agent.close();
  }
  if (breakdowns >= MOST_BREAKDOWNS_IN_A_ROW) warn(`Stopped after ${breakdowns} rows in a row broke down.`);
  return summary.print();
}

/** Does what is left to do for a row, if anything is. */
async function advance(
  agent: Agent,
  goal: string,
  { latest, nextId }: RowState,
  options: RunOptions,
): Promise<Run | undefined> {
  const next = nextStepFor(latest);
  if (latest && next === 'resume')
    return agent.run(latest.goal, { ...options, url: latest.url, variables: latest.variables, id: latest.id });
  return next === 'start' ? agent.run(goal, { ...options, id: nextId }) : undefined;
}

function sheetFor(file: string, goal: string, settings: Settings): Promise<Rows> {
  const { url = '', var: shared = {}, secret = [], out, report, confirm, confirmWhen } = settings;
  if (report) throw new ConfigError('--report is for one run. Give a row\'s run_id to "tabwright report".');
  if (!url) throw new ConfigError('--each needs --url, so that every row starts from the same page.');
  if (out && isSameFile(file, out)) throw new ConfigError(`--out would overwrite ${file}. Name another file.`);
  if (out && /\.xls[xmb]?$/i.test(out))
    throw new ConfigError('--out writes .csv, which a spreadsheet opens, or .jsonl.');
  if (file === '-' && (confirm ?? confirmWhen))
    throw new ConfigError('--confirm reads its answers from standard input, so give --each a file.');
  checkWritable(out);
  const given = [...Object.keys(shared), ...secret.map(({ name }) => name)];
  const wanted = [...new Set(placeholdersIn(`${goal} ${url} ${settings.verify}`))].filter(
    (name) => !given.includes(name),
  );
  const malformed = /\{\{(?!\s*[A-Za-z_][\w-]*\s*\}\})(.*?)\}\}/.exec(goal)?.[0];
  if (malformed || !wanted.length)
    throw new ConfigError(
      `${malformed ? `${malformed} is not a name` : 'The goal names no column'}. Write a column such as "First Name" as {{first_name}}, in letters without accents.`,
    );
  return readRows(file, wanted, settings);
}
