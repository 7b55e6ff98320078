import { ConfigError } from '../../core/errors.ts';
import { type Evaluation, evaluate, evaluationReport, listTasks, type Score } from '../../eval/index.ts';
import { scoreTable, secondRunTable } from '../../eval/score-table.ts';
import { EXIT } from '../exit-codes.ts';
import { checkWritable, readJson, write } from '../files.ts';
import type { CommandHandler } from '../invocation.ts';
import { browserOf, limitsOf, modelOf, NO_MODEL, perceptionOf, promptOf } from '../library-options.ts';
import { selectionOf, showProgress } from '../task-selection.ts';
import { print, printJson, printTable } from '../terminal.ts';

export const perform: CommandHandler = async ({ settings, signal }) => {
  const { planner, name, secondRun, parallel, resume, out, report, compare = [], json, vision, input } = settings;
  const selection = await selectionOf(settings);
  if (settings.list) {
    const tasks = (await listTasks(selection)).map(({ name: task, level }) => ({ task, level }));
    if (json) printJson(tasks);
    else printTable([['TASK', 'LEVEL'], ...tasks.map(({ task, level }) => [task, level])]);
    return EXIT.ok;
  }
  if (!planner && !settings.model) throw new ConfigError(`${NO_MODEL} Or measure a baseline, with --planner oracle.`);
  if (compare.length && !report) throw new ConfigError('--compare adds to the report, so it needs --report.');
  checkWritable(out, report, resume);
  const others = compare.map(readEvaluation);

  const { model, prices } = planner ? {} : modelOf(settings);
  const result = await evaluate({
    ...selection,
    ...(planner ? { planner } : { model }),
    agent: { ...promptOf(settings), ...perceptionOf(settings), limits: limitsOf(settings), prices, vision, input },
    browser: browserOf(settings),
    name,
    secondRun,
    parallel,
    resume,
    signal,
    onProgress: (progress) => showProgress(settings, progress, `${progress.completed} completed`),
  });
  if (json) printJson(result);
  else summarise(result);
  if (out) write(out, JSON.stringify(result));
  if (report) write(report, evaluationReport([result, ...others]));
  return EXIT.ok;
};

function readEvaluation(file: string): Evaluation {
  const evaluation = readJson(file) as Evaluation;
  try {
    // Better to find out now than after the episodes.
    evaluationReport(evaluation);
    return evaluation;
  } catch (cause) {
    throw new ConfigError(`${file} is not a result from "tabwright eval --out".`, { cause });
  }
}

function summarise(result: Evaluation): void {
  const scores: Array<[string, Score]> = [
    ...result.levels.map((score): [string, Score] => [String(score.level), score]),
    ['all', result],
  ];
  print(`${result.name}\n`);
  printFigures(scoreTable('Level', scores));
  if (result.secondRuns) {
    print('\nSecond runs\n');
    printFigures(
      secondRunTable(
        'Level',
        scores.flatMap(([label, { secondRuns }]) => (secondRuns ? [[label, secondRuns]] : [])),
      ),
    );
  }
  const causes = Object.entries(result.causes).flatMap(([cause, count]) => (count ? `${cause} ${count}` : []));
  if (causes.length) print(`\nFailures by cause: ${causes.join(', ')}`);
}

function printFigures([headings = [], ...rows]: string[][]): void {
  printTable([headings.map((heading) => heading.toUpperCase()), ...rows]);
}
