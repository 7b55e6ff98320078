import { messageOf } from '../../../core/errors.ts';
import type { Run } from '../../../core/run.ts';
import type { ServiceEvent } from '../event-feed.ts';
import type { Status } from '../schemas.ts';
import type { Api } from './api.ts';
import { approvalCard } from './approval-card.ts';
import { h } from './dom.ts';
import { GoalForm } from './goal-form.ts';
import { RunState } from './run-state.ts';
import { RunView } from './run-view.ts';

/** Where a goal is given and watched. It shows whichever run needs a person, or else the conversation's. */
export class LiveView {
  readonly #goalForm: GoalForm;
  readonly #approvals = h('div', { className: 'stack', ariaLive: 'polite' });
  readonly #cards = new Map<string, HTMLElement>();
  readonly #states = new Map<string, RunState>();
  readonly #view: RunView;
  readonly element: HTMLElement;
  #shown: RunState | undefined;

  constructor(private readonly api: Api) {
    this.#goalForm = new GoalForm(api, () => this.#shown?.id);
    this.#view = new RunView(api, this.#goalForm.element, this.#approvals);
    this.element = this.#view.element;
  }

  onEvent(event: ServiceEvent): void {
    if (event.type === 'status') this.#showStatus(event.status);
    const state = this.#states.get(event.runId ?? '');
    state?.onEvent(event);
    if (state && event.type === 'rejected') this.#goalForm.restore();
    if (state && state === this.#shown) this.#view.show(state);
  }

  #showStatus(status: Status): void {
    const { runs, approvals, question } = status;
    this.#goalForm.show(status);
    this.#showApprovals(status);
    for (const { id, goal } of runs)
      if (!this.#states.has(id)) this.#states.set(id, Object.assign(new RunState(id), { goal }));

    const chat = runs.find(({ kind }) => kind === 'chat');
    const id = approvals[0]?.runId ?? chat?.id ?? question?.runId ?? runs[0]?.id;
    if (id) this.#shown = this.#states.get(id) ?? new RunState(id);
    const shown = this.#shown;
    const isActive = (id: string): boolean => runs.some((run) => run.id === id);
    for (const id of this.#states.keys()) if (!isActive(id)) this.#states.delete(id);
    if (!shown) return;
    this.#states.set(shown.id, shown);
    this.#view.show(shown, approvals.length > 0);
    // Its end was missed: the page was opened, or had lost its connection, since.
    if (!isActive(shown.id) && !shown.run && !shown.rejection) void this.#catchUp(shown);
  }

  /** A card that is already there is left alone, since a person may be typing in it. */
  #showApprovals({ approvals }: Status): void {
    for (const [id, card] of this.#cards) {
      if (approvals.some((approval) => approval.id === id)) continue;
      card.remove();
      this.#cards.delete(id);
    }
    for (const approval of approvals.filter(({ id }) => !this.#cards.has(id)))
      this.#cards.set(approval.id, this.#approvals.appendChild(approvalCard(this.api, approval)));
  }

  async #catchUp(state: RunState): Promise<void> {
    try {
      state.end(await this.api.json<Run>(`runs/${encodeURIComponent(state.id)}`));
    } catch (error) {
      state.rejection = messageOf(error);
    }
    if (state === this.#shown) this.#view.show(state);
  }
}
