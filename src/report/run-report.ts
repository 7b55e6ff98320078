import { type Content, type Html, html } from '../core/html.ts';
import type { Run } from '../core/run.ts';
import { clip, plural } from '../core/text.ts';
import { givenRun } from '../store/runs.ts';
import { dollars, duration, spending, tokens } from './format.ts';
import { STYLE } from './style.ts';
import { json, stepEntry, tag } from './timeline.ts';

const SENT = { no: 'Nothing', yes: 'Yes', unknown: 'Unknown' };

/**
 * One self-contained HTML page for a run: its outcome, its cost, and each step with what was seen and done. It has
 * pictures if the agent had `keepScreenshots: true`. It runs no script and loads nothing.
 */
export function runReport(given: Run): string {
  const run = givenRun('runReport', given);
  const { goal, status, steps } = run;
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${clip(goal, 80)} · Tabwright</title><style>${STYLE}</style>
<header><p class="quiet">Tabwright run ${run.id} · ${run.startedAt.replace(/T(.{8}).*Z$/, ' $1 UTC')}</p><h1>${goal}</h1></header>
<main><section class="outcome ${status}"><p>${tag(status, status)} ${run.error && tag(run.error.kind)} ${run.message}</p>
${run.output !== undefined && html`<pre>${json(run.output)}</pre>`}${failures(run)}</section>
${totals(run)}
<h2>Steps</h2>${steps.length ? html`<ol class="timeline">${steps.map(stepEntry)}</ol>` : html`<p>None was taken.</p>`}
${particulars(run)}</main>`.markup;
}

function failures({ steps }: Run): Content {
  const failed = steps.flatMap(({ results }, index) => (results.some(({ ok }) => !ok) ? index + 1 : []));
  const links = failed.map((number) => html` <a href="#step-${number}">step ${number}</a>`);
  return failed.length > 0 && html`<p class="quiet">An action failed in ${plural(failed.length, 'step')}:${links}</p>`;
}

function totals({ steps, durationMs, usage, submitted }: Run): Html {
  const figures = {
    Steps: steps.length,
    Time: duration(durationMs),
    'Model calls': usage.calls,
    Tokens: tokens(usage),
    Cost: dollars(usage.costUsd),
    Submitted: SENT[submitted],
  };
  return html`<dl class="totals">${Object.entries(figures).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

function particulars({ usage, variables = {}, downloads, pending }: Run): Content {
  const spent = Object.entries({ ...usage.byModel }).map(([name, each]) => [
    name,
    `${spending(each)} · ${duration(each.durationMs ?? 0)}`,
  ]);
  return [
    pending && html`<h2>Waiting for</h2><pre>${json(pending)}</pre>`,
    table('Variables', Object.entries(variables)),
    table(
      'Downloads',
      downloads.map(({ filename, path }) => [filename, path]),
    ),
    table('Models', spent),
    table(
      'Spent on',
      Object.entries({ ...usage.byPurpose }).map(([purpose, each]) => [purpose, spending(each)]),
    ),
  ];
}

function table(title: string, rows: unknown[][]): Content {
  const body = rows.map(([name, value]) => html`<tr><th>${String(name)}</th><td>${String(value)}</td></tr>`);
  return rows.length > 0 && html`<h2>${title}</h2><table>${body}</table>`;
}
