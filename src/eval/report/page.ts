import { z } from 'zod';
import { type Content, type Html, html } from '../../core/html.ts';
import { checkOptions } from '../../core/options.ts';
import { dollars, tokens } from '../../report/format.ts';
import { episodeSchema } from '../episode-log.ts';
import { EVALUATION_VERSION, type Evaluation, summarise } from '../statistics.ts';
import { causeChart, completionChart, levelChart, percentage } from './charts.ts';
import { anchorOf, failureEntry } from './failures.ts';
import { STYLE } from './style.ts';

const evaluationsSchema = z
  .array(z.looseObject({ version: z.literal(EVALUATION_VERSION), name: z.string(), episodes: z.array(episodeSchema) }))
  .min(1, 'expected at least one result of evaluate');

/** One self-contained HTML page that compares evaluations, and links each failure to its steps. */
export function evaluationReport(given: Evaluation | Evaluation[]): string {
  checkOptions('evaluationReport', evaluationsSchema, [given].flat());
  const evaluations = [given].flat().map(({ name, episodes }) => summarise(name, episodes));
  const failures = evaluations.flatMap(({ name, episodes }, series) =>
    episodes.filter(({ completed }) => !completed).map((episode) => failureEntry(name, series, episode)),
  );
  const coverage = evaluations.map(({ episodes }) => episodes.map(({ task, seed }) => `${task} ${seed}`).join());
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tabwright benchmark</title><style>${STYLE}</style><h1>Tabwright benchmark</h1>
${new Set(coverage).size > 1 && html`<p class="bad">These were not all run on the same tasks and seeds, so compare them task by task.</p>`}
${overview(evaluations)}
<h2>Tasks completed</h2>${completionChart(evaluations)}<p class="quiet">The line on each bar is its 95% confidence interval.</p>
<h2>By level</h2><div class="pair">${levelChart(evaluations)}</div>
<h2>Why episodes failed</h2>${causeChart(evaluations)}
<h2>By task</h2><p class="quiet">Each coloured seed is a failure, and leads to its steps.</p>${byTask(evaluations)}
<h2>Failures</h2>${failures.length ? failures : html`<p>None.</p>`}`.markup;
}

function overview(evaluations: Evaluation[]): Html {
  const rows = evaluations.map((each) => [
    html`<b>${each.name}</b>`,
    `${each.completed} of ${each.total}`,
    each.confidenceInterval.map(percentage).join(' to '),
    each.falseClaims,
    each.stepRatio === undefined ? 'none' : `${each.stepRatio.toFixed(2)}×`,
    tokens(each),
    dollars(each.costUsd),
    `${(each.durationMs / (each.total || 1) / 1000).toFixed(1)} s`,
  ]);
  return table(
    ['', 'Completed', '95% interval', 'False claims', 'Steps per oracle step', 'Tokens', 'Cost', 'Time per episode'],
    rows,
  );
}

function byTask(evaluations: Evaluation[]): Html {
  const levels = new Map(evaluations.flatMap(({ tasks }) => tasks.map(({ task, level }) => [task, level] as const)));
  const cell = ({ episodes }: Evaluation, series: number, task: string): Content => {
    const own = episodes.filter((episode) => episode.task === task);
    const failed = own.filter(({ completed }) => !completed);
    const links = failed.map(
      (each) =>
        html` <a class="tag ${each.cause}" title="${each.cause}" href="#${anchorOf(series, each)}">${each.seed}</a>`,
    );
    return own.length > 0 && [`${own.length - failed.length} of ${own.length}`, links];
  };
  const rows = [...levels].map(([task, level]) => [
    task,
    level,
    ...evaluations.map((each, series) => cell(each, series, task)),
  ]);
  return table(['Task', 'Level', ...evaluations.map(({ name }) => name)], rows);
}

function table(headings: string[], rows: Content[][]): Html {
  const body = rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<div class="wide"><table><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr>${body}</table></div>`;
}
