// Turns a successful run into a recording, or says why it could not safely be repeated.
import { hasEffect, isCommand } from '../actions/commands.ts';
import type { ActionResult, AnyAction } from '../core/action.ts';
import type { Observation } from '../core/observation.ts';
import { type Performed, performedIn, tabOrder } from '../core/performed.ts';
import { isWithheld, placeholdersIn } from '../core/placeholders.ts';
import type { Run } from '../core/run.ts';
import type { Basis } from '../core/step.ts';
import { placePattern, seenFrom } from './addresses.ts';
import { answerOf, outputSource } from './answers.ts';
import { Bindings, Wording } from './bindings.ts';
import { dayOf, mayBeDate } from './dates.ts';
import { changeOf, outcomeOf, refusalsIn } from './effects.ts';
import {
  controlsUsedBy,
  countedBy,
  derivedIn,
  enteredBy,
  hasLooseFigure,
  type Judgement,
  judgementOf,
  leavesAlone,
  leavesOf,
  picksValue,
} from './judgements.ts';
import { type Fact, isField, PageFacts } from './page-facts.ts';
import { figuresIn, hasLetter, masked, says, wordsOf } from './patterns.ts';
import type { Probe } from './probes.ts';
import {
  type DecisionToRecord,
  factsQuoted,
  isCheckable,
  isNamed,
  namedIn,
  rowInputs,
  statedInputs,
  strictInputs,
  textsOf,
} from './record-inputs.ts';
import { type DraftStep, draftStep, refuse } from './record-steps.ts';
import { type DecisionInputs, digestOf, type Effect, type RecordedStep, type Recording } from './recording.ts';
import { judgementOfScript } from './scripts.ts';
import { digestOfValues, Seen } from './seen.ts';
import { withoutTimes } from './targets.ts';

const LARGEST_BYTES = 1_000_000;
const MOST_START_TEXTS = 20;

/** A script that stopped part way, or that names elements by their ids, cannot be run again; what it did can. */
function isOneOff({ code }: AnyAction, { ok }: ActionResult): boolean {
  return !ok || /(['"`])e\d+\1/.test(String(code));
}

/** With Shift, a click takes all that lies between it and the last one. */
function takesRange({ step: { action } }: DraftStep): boolean {
  return isCommand(action, 'click') && action.modifiers?.includes('Shift') === true;
}

/**
 * `end` is the page after the last action, and `instructions` are the agent's. `probes` are by the index of their step.
 * Rejects with an error of kind `replay` if the run cannot be repeated.
 */
export async function recordingOf(
  run: Run,
  end: Observation,
  instructions?: string,
  probes: Probe[] = [],
): Promise<Recording> {
  const attempted = performedIn(run.steps, { unfold: isOneOff, end });
  checkRepeatable(run, attempted);
  const performed = attempted.filter(({ action, result }) => result.ok && !isCommand(action, 'screenshot'));
  const wording = new Wording(run.goal, instructions);
  const typed = performed.flatMap(({ action }) => enteredBy(action));
  const newBindings = (): Bindings => {
    const bindings = new Bindings(wording, run.variables, typed);
    bindings.carry(run.url ?? '');
    return bindings;
  };

  // A decision's inputs depend on what the whole run does, so its steps are drafted first.
  const drafting = newBindings();
  const tabs = tabOrder(run.steps.map(({ observation }) => observation));
  const drafts: DraftStep[] = [];
  for (const each of performed) drafts.push(await draftStep(each, drafting, tabs));
  const recorded = new Recorder(run, end, drafts, newBindings(), probes).record();

  const stated = recorded.steps.flatMap(({ basis }) => basis?.variables ?? []);
  const isFree = (name: string): boolean =>
    drafting.carried.includes(name) || stated.includes(name) || isWithheld(name, run.variables?.[name]);
  const values = Object.entries(run.variables ?? {});
  const json = JSON.stringify({
    version: 2,
    goal: run.goal,
    url: run.url ?? (run.steps[0]?.observation ?? end).url,
    instructions: digestOfInstructions(instructions),
    variables: values.map(([name]) => name).filter(isFree),
    fixed: Object.fromEntries(values.filter(([name]) => !isFree(name))),
    recordedAt: run.startedAt,
    ...recorded,
  } satisfies Recording);
  if (Buffer.byteLength(json) > LARGEST_BYTES) refuse('it would take more than a megabyte');
  return JSON.parse(json);
}

export function digestOfInstructions(instructions: string | undefined): string | undefined {
  return instructions ? digestOf(instructions) : undefined;
}

function checkRepeatable({ resumes, verification }: Run, attempted: Performed[]): void {
  if (resumes) refuse('it was paused, and a person may have used the browser meanwhile');
  if (verification?.passed === false) refuse('its success was not verified');
  if (attempted.every(({ action, result }) => !result.ok || hasEffect(action, 'read')))
    refuse('it did nothing but look');
  for (const [index, performed] of attempted.entries()) {
    const { action, result, script } = performed;
    if (isCommand(action, 'ask_user')) refuse("it depended on a person's answer");
    if (result.error?.kind === 'policy') refuse(`it went on after ${action.command} was refused`);
    if (!result.ok && result.submitted) refuse(`${action.command} failed, but may have sent something`);
    // Were the first try accepted next time, the second would send the same again.
    const isRetried = ({ url }: { url: string }): boolean =>
      attempted
        .slice(index + 1)
        .some((later) => later.result.requests?.some((each) => each.url === url && (each.status ?? 0) < 400));
    if (refusalsIn(performed).some(isRetried)) refuse('the server refused a request, which was then sent again');
    // Once it is in a recording, page text that reads as a placeholder would be taken for one.
    if (script && placeholdersIn(JSON.stringify(action)).some((name) => !placeholdersIn(script).includes(name)))
      refuse('a script entered text that looks like a placeholder');
  }
}

/** Gives drafted steps their inputs and effects. It goes through them in order, so `bindings` know what was entered by then. */
class Recorder {
  readonly #day: string;
  /** The rows of the lists from which the run takes one by its name. The others in such a list do not matter. */
  readonly #namedLists = new Set<string>();
  /** How the rows start that it takes. */
  readonly #ownRows = new Set<string>();
  /** What the run's `finish` was decided on. */
  readonly #last: Seen;
  readonly #finishBasis: Basis | undefined;

  constructor(
    private readonly run: Run,
    end: Observation,
    private readonly drafts: DraftStep[],
    private readonly bindings: Bindings,
    private readonly probes: Probe[],
  ) {
    this.#day = dayOf(new Date(run.startedAt));
    const isAlone = run.steps.at(-1)?.results.length === 1;
    this.#last = new Seen(end, isAlone ? run.steps.slice(0, -1) : run.steps, run.variables);
    this.#finishBasis = isAlone ? this.#basisOf(run.steps.length - 1, this.#last) : undefined;
    for (const { performed, targets } of drafts) {
      const { facts } = PageFacts.of(performed.before);
      for (const { element } of targets.filter(({ choice }) => choice === 'named')) {
        const own = facts.find(({ ids, cells }) =>
          element.id ? ids.includes(element.id) : cells.includes(element.name),
        );
        for (const { list, text } of facts) if (list !== undefined && list === own?.list) this.#namedLists.add(text);
        if (own) this.#ownRows.add(own.cells[0] ?? '');
      }
    }
  }

  record(): Pick<Recording, 'start' | 'startText' | 'steps' | 'end' | 'basis' | 'answer' | 'output'> {
    const { run, drafts, bindings } = this;
    const start = run.steps[0]?.observation ?? this.#last.page;
    const outline = PageFacts.of(start).everything.filter(({ list }) => list === undefined);
    const startText = outline.slice(0, MOST_START_TEXTS).map(({ text }) => bindings.shown(text));
    const lastScript = drafts.findLast(({ step }) => isCommand(step.action, 'script'));
    const output = outputSource(run, lastScript?.performed.result.data, lastScript?.script);
    const hasOutput = run.output !== undefined;
    const answer = (): Recording['answer'] =>
      hasOutput ? undefined : answerOf(run, this.#finishBasis, this.#last, bindings, this.#day);
    // Where the model reads the last page again anyway, none of its text is expected back.
    const isReadAgain = hasOutput ? !output : answer()?.inputs.everything !== undefined;

    const indexes = [...new Set(drafts.map(({ performed }) => performed.step))];
    const steps = indexes.flatMap((index) => this.#decision(index, isReadAgain));
    return {
      start: placePattern(start.url, bindings),
      startText,
      steps,
      end: this.#end(steps, isReadAgain || hasOutput),
      basis: hasOutput ? undefined : this.#stored(this.#finishBasis),
      answer: answer(),
      output,
    };
  }

  /** The steps of the decision that was the run's step `index`. */
  #decision(index: number, isReadAgain: boolean): RecordedStep[] {
    const { run, bindings } = this;
    const drafts = this.drafts.filter(({ performed }) => performed.step === index);
    const seen = new Seen(drafts[0]?.performed.before ?? this.#last.page, run.steps.slice(0, index), run.variables);
    const basis = this.#basisOf(index, seen);
    // Looking does no harm, and the decision that follows it has the same page among its inputs.
    const onlyLooks = drafts.every(({ step }) => hasEffect(step.action, 'read'));
    const head = {
      basis: this.#stored(basis),
      inputs: onlyLooks ? undefined : { ...this.#inputs(drafts, seen, basis), ...this.#unworded(drafts, seen, basis) },
    };
    return drafts.map((draft, position) => {
      const row = this.#row(draft, basis, seen);
      bindings.carry(JSON.stringify(draft.step));
      for (const text of enteredBy(draft.step.action)) bindings.entered(text);
      const effect = this.#effect(draft, isReadAgain);
      const [aimed] = draft.targets;
      const target = draft.step.target && aimed && withoutTimes(aimed, this.probes[index]?.times ?? [], bindings);
      return {
        ...draft.step,
        target: target && { ...target, leadsTo: this.#destination(draft) },
        ...(position ? { batched: true } : head),
        row,
        ...(Object.keys(effect).length > 0 && { effect }),
      };
    });
  }

  #inputs(drafts: DraftStep[], seen: Seen, basis: Basis | undefined): DecisionInputs {
    const { bindings } = this;
    const { wording } = bindings;
    const decision: DecisionToRecord = {
      seen,
      bindings,
      day: this.#day,
      facts: this.#factsThatMatter(seen.facts),
      ownRows: drafts.flatMap(({ element }) => element?.row ?? []),
      doubts: [...drafts.flatMap(({ doubts }) => doubts), ...this.#counted(drafts)],
    };
    const targets = drafts.flatMap((draft) => draft.targets);
    const derived = drafts.flatMap(({ step }) => derivedIn(step.action, wording));
    const readsAnew = drafts.every(({ script }) => script?.readsPage);
    const judgement = this.#judgement(drafts, seen);
    if (basis || (readsAnew && !judgement.everything)) {
      // A script may only compare with a figure that its author saw, which then never shows in what it enters.
      const limits = drafts
        .flatMap(({ script }) => script?.constants ?? [])
        .filter((text) => /^\d[\d.,]+$/.test(text) && !wording.says(text))
        .filter((text) => seen.facts.messages.some((fact) => says(fact.text, text)));
      const copied = [...derived.filter((text) => text.trim().length > 2), ...limits];
      const isByPlace = targets.some(({ target, choice }) => choice === 'picked' && (target.at ?? target.position));
      // Rows that were written out would miss one that the page has gained.
      const savesRows = drafts.some(({ step }) => isCommand(step.action, 'save_as') && step.action.rows);
      const stated = basis ?? {
        variables: judgement.variables ? Object.keys(seen.variables) : [],
        date: judgement.date,
      };
      if (readsAnew) decision.facts = seen.facts.messages;
      const inputs = statedInputs(
        decision,
        { ...stated, list: stated.list || isByPlace || savesRows || drafts.some(takesRange) },
        copied,
      );
      return readsAnew ? { ...inputs, size: undefined } : inputs;
    }

    if (
      hasLooseFigure(
        this.drafts.map(({ step }) => step),
        wording,
      )
    )
      decision.doubts.push(...Object.keys(seen.variables).filter((name) => !hasLetter(String(seen.variables[name]))));
    const entersData = this.drafts.some(({ step }) =>
      enteredBy(step.action).some((text) => bindings.hasVariable(text)),
    );
    // The only row of a list may have been chosen for being the best one.
    const mayHaveChosen = targets.some(({ target, choice }) => target.row && !choice && !isField(target));
    const isListNamed = decision.facts.length < seen.facts.facts.length;
    return strictInputs(decision, judgement, isListNamed || (entersData && !mayHaveChosen));
  }

  /** The inputs that are not in a page's words, so that no statement can quote them. */
  #unworded(drafts: DraftStep[], seen: Seen, basis: Basis | undefined): DecisionInputs {
    const { bindings } = this;
    const { pixels } = this.probes[seen.history.length] ?? {};
    const isUnseen = (text: string): boolean =>
      ![...seen.results, ...seen.facts.everything.map((fact) => fact.text)].some((shown) => says(shown, text));
    const entersUnseen = drafts.flatMap(({ step }) => derivedIn(step.action, bindings.wording)).some(isUnseen);
    const aimed = drafts.flatMap(({ targets }) => targets).filter(({ target }) => target.at && 'x' in target.at);
    // A picture that was asked for is accounted for by the points in it, or by the words that were quoted instead.
    const restsOnPicture = aimed.length
      ? !pixels && aimed.some(({ element }) => !element.name)
      : seen.hasAskedForPicture && !basis?.text;
    const links = drafts.flatMap(({ performed: { action } }) => {
      const url = isCommand(action, 'navigate') && URL.parse(action.url, seen.page.url)?.href;
      return url && seen.links.includes(url) && !bindings.wording.says(url) && bindings.shown(url) === url ? url : [];
    });
    return {
      ...(seen.hasPicture && (entersUnseen || restsOnPicture) && { picture: true }),
      ...(pixels && { pixels }),
      ...(links.length > 0 && { links }),
    };
  }

  #counted(drafts: DraftStep[]): string[] {
    if (!drafts.some(({ step }) => hasEffect(step.action, 'press'))) return [];
    return countedBy(
      this.drafts.map(({ performed }) => performed),
      this.run.variables ?? {},
    );
  }

  #destination({ performed: { before, step }, element }: DraftStep): string | undefined {
    // Links to other sites may each have their own, as in a list of suppliers.
    if (element?.href) return seenFrom(before.url, element.href).startsWith('/') ? '/' : undefined;
    const form = this.probes[step]?.forms[element?.id ?? ''];
    return form && seenFrom(before.url, placePattern(form, this.bindings));
  }

  #judgement(drafts: DraftStep[], seen: Seen): Judgement {
    const { wording } = this.bindings;
    const judgements = drafts.map(({ performed, step, targets, script }) => {
      const picked = targets.flatMap(({ target, choice }) => (choice === 'picked' ? target : []));
      return script ? judgementOfScript(performed, script, seen, wording) : judgementOf(step, picked, wording);
    });
    const used = this.drafts.flatMap(({ element, performed }) =>
      [element?.name ?? [], controlsUsedBy(performed.result)].flat(),
    );
    const hasChosen = drafts.some(({ performed, element, step: { target } }) => {
      if (!element || this.bindings.hasVariable(target?.name ?? '') || wording.says(element.name)) return false;
      const { choices = [], twins = [] } = this.probes[performed.step] ?? {};
      const sentOneOfSeveral =
        choices.includes(element.id) || (twins.includes(element.id) && performed.result.submitted);
      return sentOneOfSeveral || (!target?.row && picksValue(performed, wording));
    });
    // Today's date may be written into a script only to be compared with.
    const hasDate = drafts
      .flatMap(({ script }) => script?.constants ?? [])
      .some((text) => figuresIn(text).length > 1 && !wording.says(text) && mayBeDate(text));
    return {
      variables: hasChosen || judgements.some(({ variables }) => variables) || leavesAlone(seen.page, used, wording),
      everything: judgements.some(({ everything }) => everything) || drafts.some(takesRange),
      date: hasDate || judgements.some(({ date }) => date),
    };
  }

  #row({ element, step }: DraftStep, basis: Basis | undefined, seen: Seen): RecordedStep['row'] {
    const { bindings } = this;
    const filled = this.drafts.flatMap((each) => (hasEffect(each.step.action, 'fill') && each.element?.id) || []);
    const row = element && step.target?.row ? rowInputs(element, seen.page, basis, bindings, filled) : undefined;
    if (!row || basis || !step.target?.row?.some((cell) => bindings.hasVariable(cell))) return row;
    // A goal with no words but the page's own labels, such as "Remove {{tree}}", has no room for a condition.
    const labels = [
      ...seen.facts.messages.filter(({ isHeading }) => isHeading).map(({ text }) => text),
      ...this.drafts.map(({ element }) => element?.name ?? ''),
    ];
    const known = labels.flatMap(wordsOf);
    const isBare = bindings.wording.words.every(
      (word) => hasLetter(word) && (word.length === 1 || known.some((label) => label.startsWith(word))),
    );
    return isBare ? { ...row, figuresFor: digestOfValues(row.cells, seen.variables) } : row;
  }

  #effect(draft: DraftStep, isReadAgain: boolean): Effect {
    const { run, drafts, bindings } = this;
    const { performed } = draft;
    const { action, after, step } = performed;
    const outcome = outcomeOf(performed, bindings);
    // A dialog hides the page, so the change that answering it makes is from the page before.
    const before = run.steps.slice(0, step + 1).findLast(({ observation }) => !observation.dialog)?.observation;
    if (!before || !after || after.dialog) return outcome;

    const later = drafts.slice(drafts.indexOf(draft) + 1).map((each) => each.step.action);
    const isLast = later.every((each) => hasEffect(each, 'read'));
    const isPassing = isCommand(later[0], 'wait');
    const answers = leavesOf(run.output).filter((text) => !bindings.wording.says(text));
    const change = changeOf(before, after, bindings, {
      isOutcome: !isPassing && (isLast || performed.result.submitted !== undefined),
      isPassing,
      quotes: (isLast ? this.#finishBasis : run.steps[step + 1]?.decision.basis)?.text ?? [],
      isAnswer: (text) => (isLast && isReadAgain) || answers.some((answer) => says(text, answer)),
    });
    // Text that merely scrolled into view, or that a script's data decided, proves nothing.
    const isTelling =
      !draft.script && !isCommand(action, 'scroll') && (!hasEffect(action, 'read') || isCommand(action, 'wait'));
    return { ...outcome, ...(isTelling ? change : { url: change.url, alerts: change.alerts }) };
  }

  #end(steps: RecordedStep[], isRead: boolean): Recording['end'] {
    const { bindings } = this;
    const { page, facts, variables } = this.#last;
    const holds = (pattern: string): boolean => facts.shows(pattern, variables);
    const { figures } = bindings.wording;
    const withFigure = this.#factsThatMatter(facts).filter(({ text }) =>
      figuresIn(text).some((figure) => figures.includes(figure)),
    );
    const quoted = (this.#finishBasis?.text ?? []).flatMap((quote) =>
      textsOf(facts, factsQuoted(facts, quote), bindings).map((text) =>
        masked(text, [...figures, ...figuresIn(quote)]),
      ),
    );
    const lastShown = steps.findLast(({ effect }) => effect?.shows)?.effect?.shows ?? [];
    const shows = [
      ...new Set([...lastShown, ...(isRead ? [] : [...namedIn(facts, withFigure, bindings), ...quoted])]),
    ].filter(holds);
    const hides = steps.flatMap(({ effect }) => effect?.hides ?? []).slice(-1);
    return {
      url: placePattern(page.url, bindings),
      ...(shows.length > 0 && { shows }),
      ...(hides.length > 0 && !hides.some(holds) && !page.truncated && { hides }),
    };
  }

  #factsThatMatter({ facts }: PageFacts): Fact[] {
    const named = new Set(facts.filter(({ text }) => this.#namedLists.has(text)).map(({ list }) => list));
    // A row that the user names as well is there to be compared with.
    const isCompared = ({ ids, cells: [first = ''] }: Fact): boolean =>
      ids.length > 0 && !this.#ownRows.has(first) && hasLetter(first) && isNamed(first, this.bindings);
    return facts.filter((fact) => fact.list === undefined || !named.has(fact.list) || isCompared(fact));
  }

  #basisOf(index: number, seen: Seen): Basis | undefined {
    const basis = this.run.steps[index]?.decision.basis;
    return basis && isCheckable(basis, seen) ? basis : undefined;
  }

  #stored(basis: Basis | undefined): Basis | undefined {
    return basis && { ...basis, text: basis.text?.map((quote) => this.bindings.shown(quote, { exact: true })) };
  }
}
