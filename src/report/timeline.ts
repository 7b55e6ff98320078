import type { ActionResult, ScriptReport } from '../core/action.ts';
import { type Content, type Html, html } from '../core/html.ts';
import type { Decision, Step } from '../core/step.ts';
import { duration, spending } from './format.ts';
import { picture } from './screenshot.ts';

const SOURCES: Record<NonNullable<Decision['source']>, string> = {
  replay: 'replayed',
  recovery: 'recovery',
  challenge: 'challenge',
  approval: 'approved',
};

/** One step of the timeline: the page, what was done on it, and what was seen and answered. */
export function stepEntry(step: Step, index: number): Html {
  const { observation, decision, results, rolledBack, usage, durationMs } = step;
  const { source, note, actions } = decision;
  const who = source ? 'agent' : 'model';
  const figures = [durationMs !== undefined && duration(durationMs), usage && spending(usage)].filter(Boolean);
  return html`<li class="step ${results.some(({ ok }) => !ok) && 'failed'}" id="step-${index + 1}">
<header><div><h3>${observation.title || 'Untitled page'}</h3> <span class="quiet">${observation.url}</span></div>
<span class="quiet">${source && tag(SOURCES[source] ?? source)} ${rolledBack && tag('rolled back')} ${figures.join(' · ')}</span></header>
<div class="body">${picture(step, index + 1)}<div>
${note && html`<p class="note">${note}</p>`}
<ol class="actions">${actions.map((action, position) => actionEntry(action, results[position]))}</ol>
${folded(`What the ${who} saw`, observation.text)}
${folded(`What the ${who} answered`, json({ note, actions }))}</div></div></li>`;
}

/** What a planner proposed is recorded even where it was not a valid action, so `proposed` may be anything. */
function actionEntry(proposed: unknown, result: ActionResult | undefined): Html {
  const { command = '?', code, ...fields } = Object(result?.edited ?? proposed);
  // A successful finish has its message as its result, and its output at the top of the report.
  const shown = command === 'finish' && result?.ok ? { status: fields.status } : fields;
  const details = Object.entries(shown).map(
    ([name, value]) => html` <span class="quiet">${name}</span> ${JSON.stringify(value)}`,
  );
  return html`<li class="${result ? !result.ok && 'failed' : 'skipped'}"><code><b>${String(command)}</b>${details}</code>
${code !== undefined && html`<pre>${String(code)}</pre>`}${result ? outcome(result) : html`<p class="quiet">Not attempted.</p>`}</li>`;
}

function outcome({ message, error, submitted, script, durationMs }: ActionResult): Content {
  const [first, ...more] = message.split('\n');
  return [
    html`<p>${error && tag(error.kind, 'failed')} ${first} ${submitted && tag(submitted === 'yes' ? 'sent' : 'maybe sent')}
${durationMs !== undefined && html`<small class="quiet">${duration(durationMs)}</small>`}</p>`,
    more.length > 0 && folded('The rest of the result', more.join('\n')),
    script && inside(script),
  ];
}

function inside({ actions, logs }: ScriptReport): Content {
  const entries = actions.map(({ action, result }) => actionEntry(action, result));
  return [
    entries.length > 0 &&
      html`<details><summary>What the script did</summary><ol class="actions">${entries}</ol></details>`,
    logs.length > 0 && folded('What the script logged', logs.join('\n')),
  ];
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
