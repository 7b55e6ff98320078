import { type Html, html } from '../../core/html.ts';
import type { Step } from '../../core/step.ts';
import { displayStep } from '../../report/step-display.ts';
import { actionList } from '../../report/timeline.ts';
import type { Episode } from '../episode.ts';

export function anchorOf(series: number, { task, seed }: Episode): string {
  return `failure-${series}-${Buffer.from(task).toString('base64url')}-${seed}`;
}

/** One failed episode, with all that was shown and done. A link to its anchor unfolds it. */
export function failureEntry(name: string, series: number, episode: Episode): Html {
  const { task, seed, goal, cause, reason, falseClaim, run } = episode;
  return html`<details class="failure"><summary><span class="tag ${cause}">${cause}</span> <b>${task}</b>, seed ${seed} · ${name}${falseClaim && ' · claimed success'}</summary>
<div id="${anchorOf(series, episode)}"><p><b>Goal:</b> ${goal}</p><p><b>Why:</b> ${reason}</p>
<ol>${run?.steps.map((each, index) => stepEntry(each, index === episode.step))}</ol><p><b>Ended:</b> ${run?.message}</p></div></details>`;
}

function stepEntry(step: Step, suspect: boolean): Html {
  const { actions, note } = displayStep(step);
  return html`<li${suspect && html` class="suspect"`}><div class="pair"><pre>${step.observation.text}</pre><div>${actionList(actions)}${note && html`<p>Note: ${note}</p>`}</div></div></li>`;
}
