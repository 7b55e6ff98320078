// Follows a recording, one decision at a time: checks what the last one did, then the next one's inputs and targets.
import { hasEffect, isCommand } from '../actions/commands.ts';
import type { AnyAction, Target, Variables } from '../core/action.ts';
import { pause } from '../core/deadline.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Observation, Observer, PageElement } from '../core/observation.ts';
import { type Performed, performedIn, tabOrder } from '../core/performed.ts';
import { fill, placeholdersIn } from '../core/placeholders.ts';
import type { DecideContext } from '../core/planner.ts';
import type { Basis, Decision, Step } from '../core/step.ts';
import { fold, quote } from '../core/text.ts';
import type { Executor } from '../executor/executor.ts';
import { withLines } from '../perception/render.ts';
import { isAt, seenFrom } from './addresses.ts';
import { inOwnRows } from './boxes.ts';
import { givenDifference, rowDifference, shownDifference } from './check-inputs.ts';
import { version1Difference } from './check-version-1.ts';
import { messageFault, outcomeFault, pageFault } from './effects.ts';
import { enteredBy } from './judgements.ts';
import { isField, isOn } from './page-facts.ts';
import { formOf, pixelsAt, unlessGone } from './probes.ts';
import { progressIn, resumePoint } from './progress.ts';
import type { RecordedStep, RecordedTarget, Recording } from './recording.ts';
import { Seen } from './seen.ts';
import { isAny, isMatch, likesOf, matchesOf, nameTarget } from './targets.ts';

export interface PlaybackContext {
  perception: Observer;
  executor: Executor;
}

export interface PlaybackOptions {
  /** How long to wait for what a page does of its own accord. The executor has waited for all that an action caused. */
  waitMs: number;
  /** An earlier decision went to the model because the page said something else. */
  hasPageDiffered: boolean;
}

/**
 * `values`, `text`: a decision's inputs differ, so it has to be taken anew. `page`: a step cannot be done, or did not
 * go as recorded. `end`: the same, with every step done.
 */
type DivergenceCause = 'values' | 'text' | 'page' | 'end';

/** The replay cannot go on by itself. */
export class Divergence extends TabwrightError {
  constructor(
    message: string,
    readonly reason: DivergenceCause,
    /** The page may yet come round, as when it is still loading. */
    readonly mayPass = false,
  ) {
    super('replay', message);
  }

  /** The recording is not at fault: this run needs a judgement. */
  get needsJudgement(): boolean {
    return this.reason === 'values' || this.reason === 'text';
  }
}

const POLL_MS = 150;
/** Text that differs is usually there to stay, so it is given only this share of the wait. */
const TEXT_PATIENCE = 0.25;

/** The next decision, or none once the end state has been checked. Throws a `Divergence`. */
export async function nextDecision(
  recording: Recording,
  context: DecideContext,
  { perception, executor }: PlaybackContext,
  options: PlaybackOptions,
): Promise<Decision | undefined> {
  const { signal, runId } = context;
  const look = async (maxTokens?: number): Promise<Observation> =>
    withLines(await perception.observe({ maxTokens, signal, runId }));
  const started = performance.now();
  for (let shown = context.observation; ; shown = await look()) {
    // The target, or a look-alike, may be beyond the observation's budget.
    const whole = shown.truncated ? await look(Number.POSITIVE_INFINITY) : shown;
    try {
      return await new PlaybackTurn(recording, context, { shown, whole }, executor, options).decide();
    } catch (error) {
      if (!(error instanceof Divergence && error.mayPass)) throw error;
      const patience = options.waitMs * (error.reason === 'text' ? TEXT_PATIENCE : 1);
      if (performance.now() - started >= patience) throw error;
    }
    await pause(POLL_MS, signal);
  }
}

export function filledBasis(basis: Basis | undefined, variables: Variables | undefined): Basis | undefined {
  return basis?.text ? { ...basis, text: basis.text.map((quote) => fill(quote, variables)) } : basis;
}

/** The pages that the recorded run's planner saw too. A replay also looks in the middle of a decision. */
export function seenIn({ steps }: Recording, { history = [], variables }: DecideContext, page: Observation): Seen {
  const isMidway = ({ decision }: Step): boolean => steps[decision.recordedStep ?? -1]?.batched === true;
  const blank = { ...page, lines: [], dialog: undefined };
  return new Seen(
    page,
    history.map((step) => (isMidway(step) ? { ...step, observation: blank } : step)),
    variables,
  );
}

/** One look at the page, against the recording. */
class PlaybackTurn {
  readonly #steps: RecordedStep[];
  readonly #history: Step[];
  readonly #variables: Variables;
  readonly #page: Observation;
  readonly #seen: Seen;

  constructor(
    private readonly recording: Recording,
    private readonly context: DecideContext,
    { shown, whole }: { shown: Observation; whole: Observation },
    private readonly executor: Executor,
    private readonly options: PlaybackOptions,
  ) {
    this.#steps = recording.steps;
    this.#history = context.history ?? [];
    this.#variables = context.variables ?? {};
    this.#page = whole;
    this.#seen = seenIn(recording, context, shown);
  }

  async decide(): Promise<Decision | undefined> {
    const at = this.#position();
    if (at >= this.#steps.length) {
      const fault = this.#isRehearsal ? undefined : pageFault(this.recording.end, this.#page, this.#variables);
      if (fault) throw new Divergence(`after its last step, ${fault}`, 'end', true);
      return undefined;
    }
    this.#checkInputs(at);
    await this.#checkPixels(at);
    const actions = [await this.#action(at)];
    for (let next = at + 1; this.#joins(next) && !this.#mayMischoose(actions.at(-1)); next++) {
      const action = await this.#action(next).catch(unlessDivergence);
      if (!action) break;
      actions.push(action);
    }
    const head = this.#steps.findLast(({ batched }, index) => index <= at && !batched);
    const basis = filledBasis(head?.basis, this.#variables);
    return { actions, source: 'replay', recordedStep: at, ...(basis && { basis }) };
  }

  /** In a dry run nothing is performed, so nothing can have had an effect. */
  get #isRehearsal(): boolean {
    return performedIn(this.#history).some(({ result }) => result.dryRun);
  }

  /** The index of the next step, once all that was done before it is known to have gone as recorded. */
  #position(): number {
    const { next, replayed, others } = progressIn(this.#history);
    if (!others) {
      const stray = replayed.find(
        ({ performed, index }) => performed.action.command !== this.#steps[index]?.action.command,
      );
      if (stray) throw this.#diverged(stray.index, 'something else was done in its place');
      this.#checkFailure(next);
      this.#checkEffects(replayed, next);
      return next;
    }
    const resumed = resumePoint(this.#steps, next, others);
    const hasFailed = this.#history.at(-1)?.results.some(({ ok }) => !ok);
    if (resumed === undefined || hasFailed || this.#hasOpenedFields(resumed))
      throw this.#diverged(next, 'something else was done in its place');
    this.#checkEffects(
      others
        .filter(({ action }) => !hasEffect(action, 'read', 'speak'))
        .slice(-1)
        .map((performed) => ({ performed, index: resumed - 1 })),
      resumed,
    );
    return resumed;
  }

  /** The model's choice has brought up fields that the recording knows nothing of. */
  #hasOpenedFields(next: number): boolean {
    const { change, elements } = this.context.observation;
    const ahead = this.#steps
      .slice(next)
      .flatMap(({ target }) => (target ? likesOf(target, this.#page, this.#variables) : []));
    return (
      change?.kind === 'content' &&
      !this.#steps[next - 1]?.effect?.submitted &&
      elements.some(
        (each) => isField(each) && change.added.includes(each.id) && !ahead.some(({ id }) => id === each.id),
      )
    );
  }

  #checkFailure(at: number): void {
    const last = this.#history.at(-1);
    const position = last?.results.findIndex(({ ok }) => !ok) ?? -1;
    const failure = last?.results[position];
    if (failure?.error?.kind === 'verification')
      throw new Divergence(`after its last step: ${failure.message.replace(/\.$/, '')}`, 'end');
    if (last?.rolledBack) throw this.#diverged(at, failure?.message ?? 'it was rolled back');
    if (!failure || failure.pending) return;
    // An element that was found for later in a batch may have been redrawn by then, and is found again.
    const isRedrawn = position > 0 && failure.error?.kind === 'stale' && !failure.submitted;
    const skipped = (last?.results.length ?? 0) - position - 1;
    if (!isRedrawn || skipped) throw this.#diverged(at - skipped, failure.message);
  }

  /** `done` are the latest actions, and `at` the index of the step after them. */
  #checkEffects(done: Array<{ performed: Performed; index: number }>, at: number): void {
    if (this.#isRehearsal) return;
    const variables = this.#variables;
    const undone = (index: number, fault: string, mayPass = false): Divergence =>
      this.#diverged(index, `it was done, but ${fault}`, index === this.#steps.length - 1 ? 'end' : 'page', mayPass);
    for (const { performed, index } of done) {
      const step = this.#steps[index];
      const fault = step && outcomeFault(step, performed, variables);
      if (fault) throw undone(index, fault);
    }
    const elsewhere = at === 0 && pageFault({ url: this.recording.start }, this.#page, variables);
    if (elsewhere) throw this.#diverged(0, elsewhere, 'page', true);
    const last = done.at(-1)?.performed;
    if (!last) return;

    const { effect = {} } = this.#steps[at - 1] ?? {};
    const before = this.#history
      .slice(0, last.step + 1)
      .findLast(({ observation }) => !observation.dialog)?.observation;
    // Nothing is known of the page in the middle of a decision, since the recorded run did not look there.
    const isMidway = this.#steps[at]?.batched && !effect.submitted;
    const message = before && !isMidway && messageFault(effect, before, this.#seen.page, variables);
    if (message) throw undone(at - 1, message, true);
    // The executor compares only so much of a page, and only until it has settled.
    const isProven = effect.shows ?? effect.hides ?? effect.url;
    if (effect.changed && !isProven && !last.result.pageChanged && this.context.observation.change?.kind === 'none')
      throw undone(at - 1, 'it changed nothing');
    const fault = pageFault(effect, this.#page, variables);
    if (fault) throw undone(at - 1, fault, true);
  }

  #checkInputs(at: number): void {
    const { inputs, basis, target } = this.#steps[at] ?? {};
    if (!inputs) return;
    const given = givenDifference(inputs, this.#variables);
    const shown = this.#isRehearsal ? undefined : shownDifference(inputs, this.#seen, this.#page);
    if (given) throw this.#diverged(at, given, shown ? 'text' : 'values');
    if (shown) throw this.#diverged(at, shown, 'text', true);
    // Nobody said that what differed on an earlier page has no bearing on which of these to press, or on what to enter.
    const hasRival = this.#page.elements.some(
      ({ role, name }) => role === target?.role && !isField({ role }) && name !== fill(target.name, this.#variables),
    );
    const isChoice = hasRival || this.#entersFixedValue(at) || inputs.variables || inputs.dialog;
    if (!basis && this.options.hasPageDiffered && isChoice)
      throw this.#diverged(at, 'it may have rested on an earlier page, which has changed', 'text');
  }

  /** Whether the decision that starts here ticks anything, or enters what is not a variable or a secret. */
  #entersFixedValue(at: number): boolean {
    const end = this.#steps.findIndex(({ batched }, index) => index > at && !batched);
    return this.#steps
      .slice(at, end < 0 ? undefined : end)
      .some(
        ({ action }) =>
          isCommand(action, 'check') ||
          (hasEffect(action, 'fill') && enteredBy(action).some((text) => !placeholdersIn(text).length)),
      );
  }

  async #checkPixels(index: number): Promise<void> {
    if (this.#isRehearsal) return;
    for (const { at, digest } of this.#steps[index]?.inputs?.pixels ?? [])
      if ((await pixelsAt(at, this.executor)) !== digest)
        throw this.#diverged(index, 'the picture under its point is not the same', 'text', true);
  }

  /** A list with no option of the very name gives the nearest, which has to be known before anything is sent. */
  #mayMischoose(action: AnyAction | undefined): boolean {
    if (!isCommand(action, 'select')) return false;
    const options = this.#page.elements.find(({ id }) => id === action.target)?.options?.map(fold) ?? [];
    return ![action.value].flat().every((value) => options.includes(fold(fill(value, this.#variables))));
  }

  /** What was decided together is done together, except that a step that sends, or that needs a fresh look, is checked first. */
  #joins(index: number): boolean {
    const [previous, step] = [this.#steps[index - 1], this.#steps[index]];
    const needsLook = step?.target?.on !== undefined || step?.target?.at !== undefined || step?.tab !== undefined;
    return step?.batched === true && !needsLook && !previous?.effect?.submitted;
  }

  async #action(index: number): Promise<AnyAction> {
    const step = this.#steps[index];
    if (!step) throw this.#diverged(index, 'there is no such step');
    const action: AnyAction = { ...step.action };
    const found = step.target && (await this.#find(step.target, index));
    const difference =
      (step.row && found && this.#rowDifference(step, found.element)) ||
      (step.inputs?.version1 && version1Difference(step, this.recording, this.#seen, found?.element));
    if (difference) throw this.#diverged(index, difference, 'text');
    if (found) action.target = found.target;
    const elsewhere = found && (await this.#otherDestination(step, found.element, found.target));
    if (elsewhere) throw this.#diverged(index, `it now leads to ${quote(elsewhere)}`);
    if (step.to) action.to = (await this.#find(step.to, index)).target;
    if (step.tab !== undefined) {
      action.tab = tabOrder([...this.#history.map(({ observation }) => observation), this.#page])[step.tab];
      if (!action.tab) throw this.#diverged(index, 'its tab has not been opened', 'page', true);
    }
    return action;
  }

  async #otherDestination(step: RecordedStep, { href }: PageElement, target: Target): Promise<string | undefined> {
    const leadsTo = step.target?.leadsTo;
    const url = leadsTo !== undefined && (href ?? (await formOf(step.action, target, this.executor)));
    if (!url) return undefined;
    const now = seenFrom(this.#page.url, url);
    return (href ? !now.startsWith('http') : isAt(leadsTo, now)) ? undefined : url;
  }

  /** In the middle of a decision, the row may also be as it was when the decision began. */
  #rowDifference({ row, batched }: RecordedStep, element: PageElement): string | undefined {
    if (!row) return undefined;
    const difference = rowDifference(row, element, this.#page, this.#variables);
    const isHead = ({ decision }: Step): boolean => !this.#steps[decision.recordedStep ?? -1]?.batched;
    const began = batched ? this.#history.findLast(isHead)?.observation : undefined;
    const earlier = began?.elements.find(({ id }) => id === element.id);
    return began && earlier && !rowDifference(row, earlier, began, this.#variables) ? undefined : difference;
  }

  /** The target is an id where there is one, since the executor checks once more that an id still means what it did. */
  async #find(recorded: RecordedTarget, index: number): Promise<{ element: PageElement; target: Target }> {
    const { at, position, on } = recorded;
    const listed = at ? [] : await this.#listed(recorded);
    if (listed.length && listed.length !== (position?.of ?? 1))
      throw this.#diverged(index, `${listed.length} elements match it${position ? `, not ${position.of}` : ''}`);
    const element = listed[position?.index ?? 0];
    if (element && position?.empty && element.value) throw this.#diverged(index, 'it is no longer blank');
    if (element && on !== undefined && on !== isOn(element))
      throw this.#diverged(index, `it is already ${on ? 'off' : 'on'}`);
    if (element) return { element, target: element.id };

    // Text that has moved from under its point can still be found by its words.
    const byName = recorded.name && (!at || recorded.role === 'text') ? [queryFor(recorded)] : [];
    for (const target of [...(at ? [at] : []), ...byName]) {
      const unlisted = await this.#unlisted(recorded, target);
      if (unlisted) return { element: unlisted, target: target === at ? at : unlisted.id || target };
    }
    throw this.#diverged(index, at ? 'something else is in its place' : 'it is not on the page', 'page', true);
  }

  async #listed(target: RecordedTarget): Promise<PageElement[]> {
    const likes = likesOf(target, this.#page, this.#variables);
    const candidates =
      target.row && !target.position && likes.length ? await inOwnRows(likes, this.executor.session) : likes;
    const ids = new Set(matchesOf(target, this.#page, this.#variables, candidates).map(({ id }) => id));
    return [...ids].flatMap((id) => candidates.find((each) => each.id === id) ?? []);
  }

  /** Plain text, panes and frames have no place in an observation's list of elements. */
  async #unlisted(recorded: RecordedTarget, target: Target): Promise<PageElement | undefined> {
    const variables = this.#variables;
    if (this.#page.dialog) return undefined;
    try {
      const { element } = await this.executor.preview({ command: 'hover', target }, { variables });
      const isListed = !recorded.at && this.#page.elements.some(({ id }) => id === element?.id);
      return element && !isListed && isMatch(element, recorded, this.#page, variables) ? element : undefined;
    } catch (error) {
      return unlessGone(error);
    }
  }

  #diverged(index: number, fault: string, cause: DivergenceCause = 'page', mayPass = false): Divergence {
    const { action, target } = this.#steps[index] ?? {};
    const what = [action?.command, target && nameTarget(target, this.#variables)].filter(Boolean).join(' ');
    const message = `at step ${index + 1} of ${this.#steps.length} (${what}): ${fault}`;
    return new Divergence(message.replace(/\.$/, ''), cause, mayPass);
  }
}

/** Plain text may have been named by a part of it; its row then holds the whole, and is checked afterwards. */
function queryFor({ role, name, row }: RecordedTarget): Target {
  const near = row?.filter((cell) => !isAny(cell) && cell !== name).join(' | ');
  return { name, role, ...(near && { near }), ...(!row && { exact: true }) };
}

function unlessDivergence(error: unknown): undefined {
  if (error instanceof Divergence) return undefined;
  throw error;
}
