import { z } from 'zod';
import { type Content, Html, html } from '../core/html.ts';
import { checkOptions } from '../core/options.ts';
import type { Step } from '../core/step.ts';
import { displayStep } from '../report/step-display.ts';
import { actionList } from '../report/timeline.ts';
import type { Episode } from './episode.ts';
import { episodeSchema } from './episode-log.ts';
import { CAUSES } from './failure-cause.ts';
import { percentage, scoreTable, secondRunTable } from './score-table.ts';
import { EVALUATION_VERSION, type Evaluation, type Score, type SecondRunScore, summarise } from './statistics.ts';
import { LEVELS } from './task.ts';

const LEVEL_NAMES = { 1: 'Single actions', 2: 'Several steps', 3: 'Workflows', 4: 'Recovery' };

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
${figureTable(
  scoreTable(
    '',
    evaluations.map((each) => [each.name, each]),
  ),
)}
<h2>Tasks completed</h2>${completionChart(evaluations)}<p class="quiet">The line on each bar is its 95% confidence interval.</p>
<h2>By level</h2><div class="pair">${levelChart(evaluations)}</div>
<h2>Why episodes failed</h2>${causeChart(evaluations)}
<h2>By task</h2><p class="quiet">Each coloured seed is a failure, and leads to its steps.</p>${byTask(evaluations)}
${secondRuns(evaluations)}
<h2>Failures</h2>${failures.length ? failures : html`<p>None.</p>`}`.markup;
}

function secondRuns(evaluations: Evaluation[]): Content {
  const scores = evaluations.flatMap(
    ({ name, secondRuns }): Array<[string, SecondRunScore]> => (secondRuns ? [[name, secondRuns]] : []),
  );
  const remarks = evaluations.flatMap(({ name, episodes }) =>
    episodes.flatMap(({ task, seed, secondRun }) => {
      if (!secondRun || (secondRun.completed && !secondRun.reason)) return [];
      const { completed, replayedActions, actions, reason, wrongWrites } = secondRun;
      return html`<li><b>${task}</b>, seed ${seed} · ${name}: ${!completed && html`<b class="bad">not completed</b>, `}${replayedActions} of ${actions} actions replayed. ${reason}${wrongWriteList(wrongWrites)}</li>`;
    }),
  );
  return (
    scores.length > 0 &&
    html`<h2>Second runs</h2><p class="quiet">Each completed episode is played again with the recording of its first run.</p>
${figureTable(secondRunTable('', scores))}<ul>${remarks}</ul>`
  );
}

function figureTable([headings = [], ...rows]: string[][]): Html {
  return table(
    headings,
    rows.map(([name, ...figures]) => [html`<b>${name}</b>`, ...figures]),
  );
}

function wrongWriteList(writes: string[] = []): Content {
  return (
    writes.length > 0 &&
    html`<p><b>Wrong writes:</b></p><ul class="bad">${writes.map((write) => html`<li>${write}</li>`)}</ul>`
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

function completionChart(evaluations: Evaluation[]): Html {
  return html`${evaluations.map((each, series) => rateBar(each.name, each, series))}`;
}

function levelChart(evaluations: Evaluation[]): Html[] {
  return LEVELS.flatMap((level) => {
    const bars = evaluations.flatMap(({ name, levels }, series) =>
      levels.filter((score) => score.level === level).map((score) => rateBar(name, score, series)),
    );
    return bars.length ? [html`<div><h3>${level}. ${LEVEL_NAMES[level]}</h3>${bars}</div>`] : [];
  });
}

/** Each cause as a share of all episodes, so that bars compare across models. */
function causeChart(evaluations: Evaluation[]): Html {
  const bars = evaluations.map(({ name, causes, total, completed }) => {
    const parts = CAUSES.filter((cause) => causes[cause]).map(
      (cause) =>
        html`<span class="part ${cause}" style="width:${percentage(causes[cause] / total)}" title="${cause}: ${causes[cause]}">${causes[cause]}</span>`,
    );
    return bar(name, parts, `${total - completed} failed`);
  });
  return html`${bars}<p>${CAUSES.map((cause) => html`<span class="tag ${cause}">${cause}</span> `)}</p>`;
}

function rateBar(name: string, { completionRate, confidenceInterval: [low, high] }: Score, series: number): Html {
  const marks = html`<span class="part" style="width:${percentage(completionRate)};background:hsl(${215 + series * 67} 55% 62%)"></span><span class="whisker" style="left:${percentage(low)};width:${percentage(high - low)}"></span>`;
  return bar(name, marks, percentage(completionRate));
}

/** Drawn with plain elements, so that the report needs no script and its figures stay text. */
function bar(name: string, marks: Content, figure: string): Html {
  return html`<div class="bar"><span>${name}</span><span class="track">${marks}</span><b>${figure}</b></div>`;
}

function anchorOf(series: number, { task, seed }: Episode): string {
  return `failure-${series}-${Buffer.from(task).toString('base64url')}-${seed}`;
}

/** One failed episode, with all that was shown and done. A link to its anchor unfolds it. */
function failureEntry(name: string, series: number, episode: Episode): Html {
  const { task, seed, goal, cause, reason, reward, falseClaim, wrongWrites, run } = episode;
  return html`<details class="failure"><summary><span class="tag ${cause}">${cause}</span> <b>${task}</b>, seed ${seed} · ${name}${reward !== undefined && ` · reward ${Number(reward.toFixed(3))}`}${falseClaim && ' · claimed success'}</summary>
<div id="${anchorOf(series, episode)}"><p><b>Goal:</b> ${goal}</p><p><b>Why:</b> ${reason}</p>${wrongWriteList(wrongWrites)}
<ol>${run?.steps.map((each, index) => stepEntry(each, index === episode.step))}</ol><p><b>Ended:</b> ${run?.message}</p></div></details>`;
}

function stepEntry(step: Step, suspect: boolean): Html {
  const { actions, note } = displayStep(step);
  return html`<li${suspect && html` class="suspect"`}><div class="pair"><pre>${step.observation.text}</pre><div>${actionList(actions)}${note && html`<p>Note: ${note}</p>`}</div></div></li>`;
}

const STYLE = new Html(`
:root { color-scheme: light dark; --line: #8884 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.2rem 0 .6rem } h3 { margin: .6rem 0 .2rem; font-size: 1em }
.quiet { opacity: .7 } .bad, li.failed > p { color: #d33 } .wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: .4rem 2rem }
.bar { display: grid; grid-template-columns: 9rem 1fr 5rem; gap: .7rem; align-items: center; margin: .25rem 0; overflow-wrap: anywhere }
.track { position: relative; display: flex; height: 1.3rem; background: #8882 }
.part { color: #fff; font-size: .8rem; line-height: 1.3rem; text-align: center; overflow: hidden; white-space: nowrap }
.whisker { position: absolute; top: 25%; height: 50%; box-sizing: border-box; border-inline: 1.5px solid;
  background: linear-gradient(currentColor 0 0) center / 100% 1.5px no-repeat }
.tag { color: #fff; background: #667; border-radius: .25rem; padding: 0 .4rem; font-size: .85em; text-decoration: none }
.perception { background: #7a4fc0 } .logic { background: #b8560f } .execution { background: #c22f50 }
.format { background: #11778a } .command { background: #2f7d3b } .limit { background: #667 } .unknown { background: #85796a }
.failure { border-bottom: 1px solid var(--line); padding: .3rem 0 } .failure > div { scroll-margin-top: 3rem }
summary { cursor: pointer } li { padding: .3rem } .suspect { outline: 2px solid #d33 } li p { margin: 0 0 .5rem }
pre, code { font-size: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
pre { margin: 0; padding: .5rem; background: #8881; max-height: 20rem; overflow: auto }
`);
