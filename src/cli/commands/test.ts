import { ConfigError } from '../../core/errors.ts';
import { closest, fold, quote } from '../../core/text.ts';
import { HttpError } from '../../http/http-error.ts';
import { settingsFrom } from '../../integrations/server/options.ts';
import { createServiceParts } from '../../integrations/server/service-parts.ts';
import { junitReport } from '../../integrations/server/tests/junit.ts';
import type { SuiteRequest, TestResult } from '../../integrations/server/tests/suite-runs.ts';
import { duration } from '../../report/format.ts';
import { EXIT } from '../exit-codes.ts';
import { checkWritable, write } from '../files.ts';
import type { CommandHandler } from '../invocation.ts';
import { agentOptionsOf } from '../library-options.ts';
import { loggerOf } from '../logs.ts';
import { requireStore, shortId } from '../saved-runs.ts';
import { printJson, printStderr, printTable, type TextStyle, warn } from '../terminal.ts';

const COLORS: Record<TestResult['outcome'], TextStyle> = {
  passed: 'green',
  failed: 'red',
  error: 'red',
  skipped: 'yellow',
};

export const perform: CommandHandler = async ({ args, settings, signal }) => {
  const { junit, json, list, quiet } = settings;
  checkWritable(junit);
  const options = { ...agentOptionsOf(settings), store: requireStore(settings), logger: loggerOf(settings) };
  const { tests, suites, close } = createServiceParts(settingsFrom('test', options));
  try {
    const chosen = choose(
      await tests.collection.list(),
      args.flat().filter((name) => name !== undefined),
    );
    if (list) {
      for (const { error } of chosen.unreadable ?? []) warn(error.message);
      const rows = chosen.items.map(({ id, name, needsModel }) => ({ id, name, needsModel }));
      if (json) printJson(rows);
      else printTable(rows.map(({ id, name, needsModel }) => [shortId(id), name, needsModel ? 'needs a model' : '']));
      return EXIT.ok;
    }

    signal.throwIfAborted();
    const onResult = (result: TestResult): unknown => (quiet && result.outcome === 'passed') || printResult(result);
    const { result } = suites.start({ ...chosen, variables: settings.var, onResult });
    signal.addEventListener('abort', () => void suites.stop(signal.reason.message));
    const suite = await result;
    if (junit) write(junit, junitReport(suite));
    if (json) printJson(suite);
    const passed = suite.results.filter(({ outcome }) => outcome === 'passed').length;
    if (!quiet) printStderr([suite.passed ? 'green' : 'red', `${passed} of ${suite.results.length} passed`]);
    return suite.passed ? EXIT.ok : EXIT.failed;
  } catch (cause) {
    throw cause instanceof HttpError ? new ConfigError(cause.message, { cause }) : cause;
  } finally {
    await close();
  }
};

/** Running nothing is an error, or a misspelt name or folder would pass in CI. */
function choose(saved: SuiteRequest, names: string[]): SuiteRequest {
  if (!saved.items.length && !saved.unreadable?.length)
    throw new ConfigError(
      'The store has no tests. Make them on the page of "tabwright serve", or name another --store.',
    );
  if (!names.length) return saved;
  const named = names.flatMap((wanted) => {
    const found = saved.items.filter(
      ({ id, name }) => fold(name) === fold(wanted) || [id, shortId(id)].includes(wanted),
    );
    if (found.length) return found;
    const meant = closest(
      wanted,
      saved.items.map(({ name }) => name),
    );
    const advice = meant ? `Did you mean ${quote(meant)}?` : '"tabwright test --list" lists them.';
    throw new ConfigError(`There is no test ${quote(wanted)}. ${advice}`);
  });
  return { items: [...new Set(named)] };
}

function printResult({ name, outcome, durationMs, details, runId }: TestResult): void {
  printStderr([COLORS[outcome], outcome.padEnd(8)], name, [
    'dim',
    runId ? ` ${duration(durationMs)} · run ${shortId(runId)}` : '',
  ]);
  for (const line of details) printStderr(`        ${line}`);
}
