// Follows a recording. It keeps no place of its own: the run's history says how far it has got, also after a resume.
import type { Action, Target } from '../core/action.ts';
import { pause } from '../core/deadline.ts';
import { isKind, TabwrightError } from '../core/errors.ts';
import type { Observation, Observer, PageElement } from '../core/observation.ts';
import { type Performed, performedIn, tabOrder } from '../core/performed.ts';
import type { DecideContext } from '../core/planner.ts';
import type { Executor } from '../executor/executor.ts';
import { fillAddress } from './addresses.ts';
import { inOwnRows } from './boxes.ts';
import { outcomeFault, stateFault } from './effects.ts';
import { premiseFault } from './preconditions.ts';
import type { RecordedStep, RecordedTarget, Recording } from './recording.ts';
import { isAny, isMatch, isOn, likesOf, matchesOf, nameTarget } from './targets.ts';

export interface PlaybackContext {
  perception: Observer;
  executor: Executor;
}

/** The page is not as the recording has it. */
export class Divergence extends TabwrightError {
  constructor(
    message: string,
    /** Every step was done; only what came of them differs. */
    readonly atEnd: boolean,
    /** The page may yet come round, as when it is still loading. */
    readonly mayPass: boolean,
  ) {
    super('replay', message);
  }
}

/** The executor has waited for all that an action caused; this is for what a page does of its own accord. */
const PATIENCE_MS = 2_000;
const POLL_MS = 150;
/** A longer recording would come near the default limit of steps, at one action each. */
const MOST_SINGLE_STEPS = 24;

/** The next actions, or none once the end state has been checked. Throws a `Divergence`. */
export async function nextActions(
  recording: Recording,
  context: DecideContext,
  stage: PlaybackContext,
): Promise<Action[]> {
  const { observation, signal, runId } = context;
  const look = (): Promise<Observation> =>
    stage.perception.observe({ maxTokens: Number.POSITIVE_INFINITY, signal, runId });
  const until = performance.now() + PATIENCE_MS;
  // The target, or a look-alike, may be beyond the observation's budget.
  for (let page = observation.truncated ? await look() : observation; ; page = await look()) {
    try {
      return await new PlaybackTurn(recording, context, page, stage.executor).actions();
    } catch (error) {
      if (!(error instanceof Divergence && error.mayPass) || performance.now() > until) throw error;
    }
    await pause(POLL_MS, signal);
  }
}

/** One look at the page, against the recording. */
class PlaybackTurn {
  readonly #done: Performed[];

  constructor(
    private readonly recording: Recording,
    private readonly context: DecideContext,
    private readonly page: Observation,
    private readonly executor: Executor,
  ) {
    this.#done = performedIn(context.history ?? []).filter(({ result }) => result.ok);
  }

  async actions(): Promise<Action[]> {
    const at = this.#done.length;
    this.#checkHistory();
    this.#checkEffects();
    if (at === this.recording.steps.length) {
      const fault = this.#isRehearsal ? undefined : stateFault(this.recording.end, this.page, this.context.variables);
      if (fault) throw new Divergence(`after its last step, ${fault}`, true, true);
      return [];
    }
    const actions = [await this.#action(at)];
    for (let next = at + 1; this.#joins(next); next++) {
      const action = await this.#action(next).catch(unlessDivergence);
      if (!action) break;
      actions.push(action);
    }
    return actions;
  }

  /** In a dry run nothing is performed, so nothing can have had an effect. */
  get #isRehearsal(): boolean {
    return this.#done.some(({ result }) => result.dryRun);
  }

  #checkHistory(): void {
    const { history = [] } = this.context;
    const at = this.#done.length;
    // An action that waited for approval is done in a step of its own.
    const isOwn = (step: number): boolean =>
      history[step]?.decision.source === 'replay' || history[step - 1]?.results.at(-1)?.pending?.kind === 'approval';
    const stray = this.#done.findIndex(
      ({ action, step }, index) => !isOwn(step) || action.command !== this.recording.steps[index]?.action.command,
    );
    if (stray >= 0) throw this.#diverged(stray, 'something else was done in its place');
    const last = history.at(-1);
    const position = last?.results.findIndex(({ ok }) => !ok) ?? -1;
    const failure = last?.results[position];
    if (last?.rolledBack) throw this.#diverged(at, failure?.message ?? 'it was rolled back');
    if (!failure || failure.pending) return;
    // An element that was found for later in a batch may have been redrawn by then, and is found again.
    const isRedrawn = position > 0 && failure.error?.kind === 'stale' && !failure.submitted;
    const skipped = (last?.results.length ?? 0) - position - 1;
    if (!isRedrawn || skipped) throw this.#diverged(at - skipped, failure.message);
  }

  #checkEffects(): void {
    if (this.#isRehearsal) return;
    const { steps, start } = this.recording;
    const { variables, observation } = this.context;
    const at = this.#done.length;
    const last = this.#done.at(-1);
    for (const [index, { result, step }] of this.#done.entries()) {
      const recorded = step === last?.step ? steps[index] : undefined;
      const fault = recorded && outcomeFault(recorded, result, variables);
      if (fault) throw this.#diverged(index, fault, { done: true });
    }
    const { effect } = steps[at - 1] ?? {};
    // The executor compares only so much of a page, and only until it has settled.
    const isProven = effect?.shows ?? effect?.hides ?? effect?.url;
    if (effect?.changed && !isProven && !last?.result.pageChanged && observation.change?.kind === 'none')
      throw this.#diverged(at - 1, 'it changed nothing', { done: true });
    const fault = stateFault(effect ?? (at ? {} : { url: start }), this.page, variables);
    if (fault) throw this.#diverged(Math.max(0, at - 1), fault, { done: at > 0, mayPass: true });
  }

  /** Filling in a field checks itself, so the next need not wait for a look at the page. */
  #joins(index: number): boolean {
    const { steps } = this.recording;
    const [previous, step] = [steps[index - 1], steps[index]];
    const fills = ({ action }: RecordedStep): boolean => /^(type|check)$/.test(action.command) && !action.submit;
    if (!previous || !step?.batched || step.premise || step.target?.on !== undefined) return false;
    return steps.length > MOST_SINGLE_STEPS || (fills(previous) && fills(step));
  }

  async #action(index: number): Promise<Action> {
    const step = this.recording.steps[index] as RecordedStep;
    const { history = [], variables } = this.context;
    const fault = premiseFault(step, this.context);
    if (fault) throw this.#diverged(index, fault);
    const action: Action = { ...step.action };
    if (step.target) action.target = await this.#find(step.target, index);
    if (step.to) action.to = await this.#find(step.to, index);
    if (action.command === 'navigate') action.url = fillAddress(String(action.url), variables);
    if (step.tab !== undefined) {
      action.tab = tabOrder([...history.map(({ observation }) => observation), this.page])[step.tab];
      if (!action.tab) throw this.#diverged(index, 'its tab has not been opened', { mayPass: true });
    }
    return action;
  }

  /** An id where there is one, since the executor checks once more that an id still means what it did. */
  async #find(target: RecordedTarget, index: number): Promise<Target> {
    const listed = target.at ? [] : await this.#listed(target);
    if (listed.length > 1) throw this.#diverged(index, `${listed.length} elements match it`);
    const query = target.at ?? queryFor(target);
    const element = listed[0] ?? (await this.#unlisted(target, query));
    if (!element) throw this.#diverged(index, 'it is not on the page', { mayPass: true });
    if (target.on !== undefined && target.on !== isOn(element))
      throw this.#diverged(index, `it is already ${target.on ? 'off' : 'on'}`);
    return target.at ?? (element.id || query);
  }

  async #listed(target: RecordedTarget): Promise<PageElement[]> {
    const { page } = this;
    const { variables } = this.context;
    const likes = likesOf(target, page, variables);
    const candidates = target.row && likes.length ? await inOwnRows(likes, this.executor.session) : likes;
    const found = matchesOf(target, page, variables, candidates);
    return [...new Map(found.map((element) => [element.id, element])).values()];
  }

  /** Plain text, panes and frames have no place in an observation's list of elements. */
  async #unlisted(target: RecordedTarget, query: Target): Promise<PageElement | undefined> {
    const { variables } = this.context;
    if (this.page.dialog || !(target.at || target.name)) return undefined;
    try {
      const { element } = await this.executor.preview({ command: 'hover', target: query }, { variables });
      const isListed = !target.at && this.page.elements.some(({ id }) => id === element?.id);
      return element && !isListed && isMatch(element, target, this.page, variables) ? element : undefined;
    } catch (error) {
      if (isKind(error, 'not_found', 'ambiguous', 'stale', 'dialog', 'invalid', 'timeout')) return undefined;
      throw error;
    }
  }

  #diverged(index: number, fault: string, { done = false, mayPass = false } = {}): Divergence {
    const { steps } = this.recording;
    const { action, target } = steps[index] ?? {};
    const what = [action?.command, target && nameTarget(target, this.context.variables)].filter(Boolean).join(' ');
    const message = `at step ${index + 1} of ${steps.length} (${what}): ${done ? 'it was done, but ' : ''}${fault}`;
    return new Divergence(message.replace(/\.$/, ''), done && index === steps.length - 1, mayPass);
  }
}

/** Plain text may have been named by a part of it; its row then holds the whole, and is checked afterwards. */
function queryFor({ role, name, row }: RecordedTarget): Target {
  const near = row?.filter((part) => !isAny(part) && part !== name).join(' | ');
  return { name, role, ...(near && { near }), ...(!row && { exact: true }) };
}

function unlessDivergence(error: unknown): undefined {
  if (error instanceof Divergence) return undefined;
  throw error;
}
