// Bars drawn with plain elements, so that the report needs no script and its figures stay text.
import { type Content, type Html, html } from '../../core/html.ts';
import { CAUSES } from '../failure-cause.ts';
import type { Evaluation, Score } from '../statistics.ts';
import { LEVELS } from '../task.ts';

const LEVEL_NAMES = { 1: 'Single actions', 2: 'Several steps', 3: 'Workflows', 4: 'Recovery' };

export function percentage(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

export function completionChart(evaluations: Evaluation[]): Html {
  return html`${evaluations.map((each, series) => rateBar(each.name, each, series))}`;
}

export function levelChart(evaluations: Evaluation[]): Html[] {
  return LEVELS.flatMap((level) => {
    const bars = evaluations.flatMap(({ name, levels }, series) =>
      levels.filter((score) => score.level === level).map((score) => rateBar(name, score, series)),
    );
    return bars.length ? [html`<div><h3>${level}. ${LEVEL_NAMES[level]}</h3>${bars}</div>`] : [];
  });
}

/** Each cause as a share of all episodes, so that bars compare across models. */
export function causeChart(evaluations: Evaluation[]): Html {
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

function bar(name: string, marks: Content, figure: string): Html {
  return html`<div class="bar"><span>${name}</span><span class="track">${marks}</span><b>${figure}</b></div>`;
}
