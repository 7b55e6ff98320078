// Turns a successful run into a recording, or says why it could not safely be repeated.
import type { Action, ActionResult, Target } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { isElementId, type Performed, performedIn, tabOrder } from '../core/performed.ts';
import { mapStrings, placeholdersIn } from '../core/placeholders.ts';
import type { Run } from '../core/run.ts';
import { today } from '../inference/prompt.ts';
import { addressTemplate } from './addresses.ts';
import { answersOf, outputSource } from './answers.ts';
import { Bindings } from './bindings.ts';
import { endOfValidity } from './dates.ts';
import { changeOf, isShown, outcomeOf } from './effects.ts';
import { placePattern } from './patterns.ts';
import { premiseOf } from './preconditions.ts';
import type { Effect, RecordedStep, RecordedTarget, Recording } from './recording.ts';
import { describeTarget, matchesOf, nameTarget } from './targets.ts';

export const ONLY_LOOKS = /^(find|read|screenshot|wait)$/;
/** Fields whose words are the command's own, never a variable's. */
const KEYWORDS = /^(command|code|button|direction)$/;
const LARGEST_BYTES = 1_000_000;

function refuse(reason: string): never {
  throw new TabwrightError('replay', reason);
}

/** A script that stopped part way, or that names elements by their ids, cannot be run again; what it did can. */
function isOneOff({ code }: Action, { ok }: ActionResult): boolean {
  return !ok || /(['"`])e\d+\1/.test(String(code));
}

/** `end` is the page after the last action. Throws an error of kind `replay` if the run cannot be repeated. */
export function recordingOf(run: Run, end: Observation): Recording {
  const attempted = performedIn(run.steps, { unfold: isOneOff, end });
  checkRepeatable(run, attempted);
  const performed = attempted.filter(({ action, result }) => result.ok && action.command !== 'screenshot');
  const start = run.steps[0]?.observation ?? end;
  const bindings = new Bindings(run.goal, run.variables);
  bindings.bind(run.url ?? '');

  const steps = new Recorder(run, bindings).record(performed);
  const isRead = run.output !== undefined || steps.some(({ premise }) => premise?.copied);
  const shows = steps.findLast(({ effect }) => effect?.shows)?.effect?.shows;
  const hides = steps.flatMap(({ effect }) => effect?.hides ?? []).slice(-1);
  const holds = (pattern: string): boolean => isShown(pattern, end, run.variables);
  const { variables, fixed } = bindings.verdict;
  const recordedAt = new Date(run.startedAt);
  const typedToday = JSON.stringify(steps).includes(today(recordedAt).slice(-10)) ? 'today' : '';
  const recording: Recording = {
    version: 1,
    goal: run.goal,
    url: run.url ?? start.url,
    variables,
    fixed,
    recordedAt: run.startedAt,
    validUntil: endOfValidity([run.goal, ...Object.values(fixed), typedToday].join('\n'), recordedAt)?.toISOString(),
    start: placePattern(start.url, bindings),
    steps: steps.filter(({ action }) => isRead || !/^(find|read)$/.test(action.command)),
    end: {
      url: placePattern(end.url, bindings),
      ...(shows?.some(holds) && { shows: shows.filter(holds) }),
      ...(hides.length > 0 && !hides.some(holds) && !end.truncated && { hides }),
    },
    output: outputSource(run, performed),
  };
  const json = JSON.stringify(recording);
  if (Buffer.byteLength(json) > LARGEST_BYTES) refuse('it would take more than a megabyte');
  return JSON.parse(json);
}

function checkRepeatable({ resumes }: Run, attempted: Performed[]): void {
  if (resumes) refuse('it was paused, and a person may have used the browser meanwhile');
  if (attempted.every(({ action, result }) => !result.ok || ONLY_LOOKS.test(action.command)))
    refuse('it did nothing but look');
  for (const { action, result, script } of attempted) {
    if (action.command === 'ask_user') refuse("it depended on a person's answer");
    if (result.error?.kind === 'policy') refuse(`it went on after ${action.command} was refused`);
    if (!result.ok && result.submitted) refuse(`${action.command} failed, but may have sent something`);
    // Once it is in a recording, page text that reads as a placeholder would be taken for one.
    if (script && placeholdersIn(JSON.stringify(action)).some((name) => !placeholdersIn(script).includes(name)))
      refuse('a script entered text that looks like a placeholder');
  }
}

/** Records actions in order, since what one entered bears on how the next is read. */
class Recorder {
  readonly #tabs: string[];
  readonly #answers: string[];
  readonly #entered = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly bindings: Bindings,
  ) {
    this.#tabs = tabOrder(run.steps.map(({ observation }) => observation));
    this.#answers = answersOf(run, bindings);
  }

  record(performed: Performed[]): RecordedStep[] {
    const { goal, steps } = this.run;
    return performed.map((each) => {
      const step = this.#step(each);
      const earlier = steps.slice(0, each.step);
      const premise = premiseOf(step, each, { goal, earlier, entered: this.#entered, bindings: this.bindings });
      const effect = this.#effect(each);
      return { ...step, premise, ...(Object.keys(effect).length > 0 && { effect }) };
    });
  }

  #step(performed: Performed): RecordedStep {
    const { action, result, before, first } = performed;
    const listed = (id: unknown): PageElement | undefined => before.elements.find((each) => each.id === id);
    const element = result.element ?? listed(action.target);
    const tab = /_tab$/.test(action.command) ? this.#tabs.indexOf(String(action.tab)) : -1;
    const { target, to, ...rest } = action;
    const fields: Action = { ...rest, ...(!element && target && { target }), ...(!result.to && to ? { to } : {}) };
    if (tab >= 0) delete fields.tab;
    else if (/_tab$/.test(action.command))
      fields.tab = before.tabs?.find(({ id }) => id === action.tab)?.title ?? action.tab;
    const strays = Object.entries(fields).filter(([name]) => name !== 'text' && name !== 'value');
    if (strays.some(([, value]) => isElementId(value))) refuse(`${action.command} names an element only by its id`);
    return {
      action: this.#template(fields),
      target: element && this.#target(element, target, performed),
      to: result.to && this.#target(result.to, to as Target, performed),
      ...(tab >= 0 && { tab }),
      ...(!first && { batched: true }),
    };
  }

  #template(action: Action): Action {
    const { bindings } = this;
    if (action.command === 'navigate') return { ...action, url: addressTemplate(String(action.url), bindings) };
    if (action.command === 'script' || action.command === 'evaluate') bindings.bindCode(String(action.code));
    // Looking for a variable is not acting on it.
    const looks = ONLY_LOOKS.test(action.command);
    const change = (text: string): string => (looks ? bindings.template(text) : bindings.entered(text));
    const fields = Object.entries(action).map(([name, value]) => {
      if (name === 'key') bindings.fix(bindings.tracesIn(bindings.bind(String(value))).map((each) => each.name));
      return [name, name === 'key' || KEYWORDS.test(name) ? value : mapStrings(value, change)];
    });
    return Object.fromEntries(fields);
  }

  #target(element: PageElement, given: Target | undefined, { action, before, first }: Performed): RecordedTarget {
    const target = describeTarget(element, action, before, this.bindings);
    const isPlace = typeof given === 'object' && !('name' in given);
    const needsPlace = !element.id || !element.name || /^(canvas|slider|video|frame)$/.test(element.role);
    if (isPlace && needsPlace) {
      // A point says nothing of why it was chosen.
      if ('selector' in given) this.bindings.bindCode(given.selector);
      else this.bindings.fix();
      return { ...target, at: given };
    }
    if (first && matchesOf(target, before, this.run.variables).length > 1)
      refuse(`nothing tells ${nameTarget(target, this.run.variables)} from another like it`);
    return target;
  }

  #effect(performed: Performed): Effect {
    const { action, after, step } = performed;
    const outcome = outcomeOf(performed, this.bindings.values);
    // A dialog hides the page, so the change that answering it makes is from the page before.
    const before = this.run.steps.slice(0, step + 1).findLast(({ observation }) => !observation.dialog)?.observation;
    if (!before || !after || after.dialog) return outcome;
    const change = changeOf(before, after, this.bindings, this.#answers);
    // Text that merely scrolled into view, or that a script's data decided, proves nothing.
    const isTelling = !/^(scroll|find|read|script)$/.test(action.command);
    return { ...outcome, ...(isTelling ? change : change.url && { url: change.url }) };
  }
}
