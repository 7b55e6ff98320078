// Draws a run's steps as HTML.
import { type Content, type Html, html } from '../core/html.ts';
import type { Screenshot } from '../core/observation.ts';
import type { Step } from '../core/step.ts';
import { type ActionDisplay, displayStep, type OutlineBox } from './step-display.ts';

const OUTLINE_MARGIN = 4;

/** One step of the timeline: the page, what was done on it, and what was seen and answered. */
export function stepEntry(step: Step, index: number): Html {
  const { observation, decision } = step;
  const screenshot = step.screenshot ?? observation.screenshot;
  const { title, tags, figures, note, actions } = displayStep(step, screenshot);
  const who = decision.source ? 'agent' : 'model';
  return html`<li class="step ${actions.some(({ state }) => state === 'failed') && 'failed'}" id="step-${index + 1}">
<header><div><h3>${title}</h3> <span class="quiet">${title !== observation.url && observation.url}</span></div>
<span class="quiet">${tags.map((text) => [tag(text), ' '])}${figures}</span></header>
<div class="body">${screenshot && figure(screenshot, actions, index + 1)}<div>
${note && html`<p class="note">${note}</p>`}${actionList(actions)}
${folded(`What the ${who} saw`, observation.text)}
${folded(`What the ${who} answered`, json({ note, actions: decision.actions }))}</div></div></li>`;
}

/** Each action with its result. */
export function actionList(actions: ActionDisplay[]): Html {
  return html`<ol class="actions">${actions.map(actionEntry)}</ol>`;
}

function actionEntry(action: ActionDisplay): Html {
  const { state, label, code, message, errorKind, sent, duration, inner, logs, pageErrors } = action;
  const [first, ...more] = message.split('\n');
  return html`<li class="${state}"><code>${label}</code>${code !== undefined && html`<pre>${code}</pre>`}
<p>${errorKind && tag(errorKind, 'failed')} ${first} ${sent && tag(sent)} <small class="quiet">${duration}</small></p>
${more.length > 0 && folded('The rest of the result', more.join('\n'))}
${pageErrors.length > 0 && folded('Errors in the page', pageErrors.join('\n'))}
${inner.length > 0 && html`<details><summary>What the script did</summary>${actionList(inner)}</details>`}
${logs.length > 0 && folded('What the script logged', logs.join('\n'))}</li>`;
}

/** The page as it was before a step, with what each action was aimed at outlined and numbered. */
function figure({ width, height, data }: Screenshot, actions: ActionDisplay[], number: number): Html {
  const marks = actions.map(({ outlines, state }, index) => outlines.map((box) => mark(box, index + 1, state)));
  return html`<figure tabindex="0"><img alt="The page before step ${number}" width="${width}" height="${height}" src="data:image/jpeg;base64,${data}">
<svg viewBox="0 0 ${width} ${height}" aria-hidden="true">${marks}</svg></figure>`;
}

function mark([left, top, width, height]: OutlineBox, number: number, state: string): Content {
  const [x, y] = [left - OUTLINE_MARGIN, top - OUTLINE_MARGIN];
  const [cx, cy] = [Math.max(16, x - 6), Math.max(16, y)];
  return html`<g class="mark ${state}"><rect x="${x}" y="${y}" width="${width + 2 * OUTLINE_MARGIN}" height="${height + 2 * OUTLINE_MARGIN}" rx="8"/>
<circle cx="${cx}" cy="${cy}" r="15"/><text x="${cx}" y="${cy}">${number}</text></g>`;
}

export function tag(text: string, kind = ''): Html {
  return html`<span class="tag ${kind}">${text}</span>`;
}

/** A schema may turn an output into a `bigint`, which JSON cannot hold. */
export function json(value: unknown): string {
  return JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? String(each) : each), 2);
}

function folded(title: string, text: string): Html {
  return html`<details><summary>${title}</summary><pre>${text}</pre></details>`;
}
