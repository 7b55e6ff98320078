import type { Screenshot } from '../../../core/observation.ts';
import type { Step } from '../../../core/step.ts';
import { clip, plural } from '../../../core/text.ts';
import { dollars, duration, spending } from '../../../report/format.ts';
import { type ActionDisplay, displayStep } from '../../../report/step-display.ts';
import type { Api } from './api.ts';
import { button, errorLine, fill, h, tag } from './dom.ts';
import type { RunState } from './run-state.ts';

/** A run's steps, beside the screenshot of the one that is chosen: by default the latest. */
export class RunView {
  readonly #head = h('section', { className: 'card stack', ariaLabel: 'Outcome' });
  readonly #steps = h('ol', { className: 'steps', ariaLabel: 'Steps' });
  readonly #screen = h('figure', 'card screen');
  readonly #problem = errorLine();
  readonly element: HTMLElement;
  #state: RunState | undefined;
  #chosen: number | undefined;

  /** `above` goes over the steps. */
  constructor(
    private readonly api: Api,
    ...above: HTMLElement[]
  ) {
    this.element = h('div', 'pair run', h('div', 'stack', ...above, this.#head, this.#steps), this.#screen);
    this.show(undefined);
  }

  /** With `latest`, the choice of a step is given up. */
  show(state: RunState | undefined, latest = false): void {
    if (state !== this.#state || latest) this.#chosen = undefined;
    this.#state = state;
    const steps = state?.steps ?? [];
    const chosen = this.#chosen ?? steps.length - 1;
    const hadFocus = this.#steps.contains(document.activeElement);
    this.#head.hidden = !state;
    if (state) this.#showHead(state);
    fill(this.#steps, ...steps.map((step, index) => this.#entry(step, index, index === chosen)));
    if (hadFocus) this.#steps.querySelector<HTMLElement>('.chosen button')?.focus();
    if (this.#chosen === undefined && state && !state.run) this.#steps.scrollTop = this.#steps.scrollHeight;
    this.#showScreen(steps[chosen], chosen, this.#chosen === undefined ? state?.screenshot : undefined);
  }

  #showHead({ id, goal, run, rejection, steps, costUsd }: RunState): void {
    const spent = run ? [duration(run.durationMs), spending(run.usage)] : costUsd ? [dollars(costUsd)] : [];
    const save = (): Promise<void> => this.#problem.attempt(() => this.#saveReport(id));
    fill(
      this.#head,
      h('div', 'row', h('h2', 'grow', goal), tag(rejection ? 'failed' : (run?.status ?? 'running'))),
      (rejection || run) && h('p', {}, rejection ?? run?.message),
      run?.output !== undefined && h('pre', {}, JSON.stringify(run.output, null, 2)),
      h(
        'div',
        'row',
        h('p', 'quiet grow', [plural(steps.length, 'step'), ...spent].join(' · ')),
        run && button('Save report', save),
      ),
      this.#problem.line,
    );
  }

  #entry(step: Step, index: number, isChosen: boolean): HTMLElement {
    const { title, tags, note, actions } = displayStep(step);
    const onclick = (): void => {
      this.#chosen = index === (this.#state?.steps.length ?? 0) - 1 ? undefined : index;
      this.show(this.#state);
    };
    const heading = h('button', { type: 'button' }, `${index + 1}. ${clip(title, 80)}`);
    const isOver = step.durationMs !== undefined || Boolean(this.#state?.run);
    return h(
      'li',
      { className: `card stack${isChosen ? ' chosen' : ''}`, onclick },
      h('div', 'row', h('h3', 'grow', heading), ...tags.map((text) => tag(text, ''))),
      note && h('p', 'quiet', note),
      !actions.length && !isOver && h('p', 'quiet', 'Deciding…'),
      ...actions.map((action) => actionEntry(action, isOver)),
    );
  }

  #showScreen(step: Step | undefined, index: number, latest: Screenshot | undefined): void {
    // Only the step's own screenshot says where its targets are.
    const now = step?.results.length ? latest : undefined;
    const shot = now ?? step?.screenshot;
    const when = `${now ? 'during' : 'before'} step ${index + 1}`;
    const caption = step && h('figcaption', 'quiet', `The page ${when} · ${step.observation.url}`);
    if (!step || !shot) {
      fill(this.#screen, caption, h('p', 'empty', step ? 'This step has no screenshot.' : 'The page will show here.'));
      return;
    }
    const marks = displayStep(step, shot)
      .actions.flatMap(({ outlines }) => outlines)
      .map((box) => {
        const mark = h('div', 'mark');
        const [left, top, width, height] = box.map(
          (length, at) => `${(100 * length) / (at % 2 ? shot.height : shot.width)}%`,
        );
        Object.assign(mark.style, { left, top, width, height });
        return mark;
      });
    const src = `data:image/jpeg;base64,${shot.data}`;
    // A new element for the same picture would flicker.
    const shown = this.#screen.querySelector('img');
    const image = shown?.src === src ? shown : h('img', { src });
    image.alt = `The page ${when}`;
    fill(this.#screen, caption, h('div', 'shot', image, ...marks));
  }

  async #saveReport(runId: string): Promise<void> {
    await this.api.send('reports/generate', { runId });
    const href = URL.createObjectURL(await (await this.api.send(`reports/${encodeURIComponent(runId)}`)).blob());
    h('a', { href, download: `tabwright-${runId}.html` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

function actionEntry({ state, label, code = '', message }: ActionDisplay, isOver: boolean): HTMLElement {
  const outcome = state === 'skipped' && !isOver ? 'Not done yet.' : clip(message, 300);
  return h('div', `action ${state}`, h('code', {}, clip(`${label} ${code}`.trim(), 300)), h('p', 'quiet', outcome));
}
