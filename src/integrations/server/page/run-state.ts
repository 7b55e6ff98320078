import type { Screenshot } from '../../../core/observation.ts';
import type { Run } from '../../../core/run.ts';
import type { Step } from '../../../core/step.ts';
import type { ServiceEvent } from '../event-feed.ts';

/** A run as far as it has got. */
export class RunState {
  goal = '';
  /** Set once it has ended or paused. */
  run: Run | undefined;
  /** Why it could not start. */
  rejection: string | undefined;
  costUsd: number | undefined;
  /** The page during the step in progress, if it was pictured again. */
  screenshot: Screenshot | undefined;
  #done: Step[] = [];
  #current: Step | undefined;

  constructor(readonly id: string) {}

  /** The last may be in progress. */
  get steps(): Step[] {
    return [...this.#done.filter(Boolean), ...(this.#current ? [this.#current] : [])];
  }

  end(run: Run): this {
    Object.assign(this, { run, goal: run.goal, costUsd: run.usage.costUsd });
    this.#done = [...run.steps];
    this.#current = this.screenshot = undefined;
    return this;
  }

  onEvent(event: ServiceEvent): void {
    const current = this.#current;
    switch (event.type) {
      case 'run:start':
        // After a lost connection the run is told again from here, and its calls must not count twice.
        Object.assign(this, {
          goal: event.goal,
          costUsd: this.run?.usage.costUsd,
          run: undefined,
          rejection: undefined,
        });
        break;
      case 'screenshot':
        this.screenshot = event.screenshot;
        break;
      case 'observation': {
        const { observation } = event;
        this.#current = { observation, decision: { actions: [] }, results: [], screenshot: this.screenshot };
        this.screenshot = undefined;
        break;
      }
      case 'model':
        if (event.costUsd !== undefined) this.costUsd = (this.costUsd ?? 0) + event.costUsd;
        break;
      case 'decision':
        if (current) current.decision = event.decision;
        break;
      case 'action':
        // A script's own actions are reported too, and are not the step's.
        if (current?.decision.actions[current.results.length]?.command === event.action.command)
          current.results.push(event.result);
        break;
      case 'step':
        this.#done[event.index] = event.step;
        this.#current = this.screenshot = undefined;
        break;
      case 'run:end':
        this.end(event.run);
        break;
      case 'rejected':
        this.rejection = event.error.message;
        this.#current = undefined;
    }
  }
}
