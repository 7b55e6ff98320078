// How far a run has got in its recording. The run's history says so, which also holds after a resume.
import { hasEffect, isPassive, traitsOf } from '../actions/commands.ts';
import { type Performed, performedIn } from '../core/performed.ts';
import type { Step } from '../core/step.ts';
import { fold } from '../core/text.ts';
import { isField, isTick } from './page-facts.ts';
import type { RecordedStep } from './recording.ts';

export interface ReplayProgress {
  /** The index of the step after the last that was replayed. */
  next: number;
  /** The actions of the latest replayed decision, each with the index of its step. */
  replayed: Array<{ performed: Performed; index: number }>;
  /** What another planner has done since, if it has been asked. */
  others?: Performed[];
}

export function progressIn(history: Step[]): ReplayProgress {
  const progress: ReplayProgress = { next: 0, replayed: [] };
  const done = performedIn(history).filter(({ result }) => result.ok);
  for (const [index, { decision }] of history.entries()) {
    const own = done.filter(({ step }) => step === index);
    // An action that waited for approval is done in a step of its own.
    const wasDeferred = history[index - 1]?.results.at(-1)?.pending?.kind === 'approval';
    if (decision.source === 'replay' || (wasDeferred && !progress.others)) {
      const from = decision.recordedStep ?? progress.next;
      progress.replayed = own.map((performed, offset) => ({ performed, index: from + offset }));
      progress.next = from + own.length;
      progress.others = undefined;
    } else progress.others = [...(progress.others ?? []), ...own];
  }
  return progress;
}

/**
 * Where a replay can carry on after another planner has done `others` in place of the steps `from` there on: the start
 * of the first decision that those have not covered. Nothing, if the planner has gone another way or is not yet done.
 */
export function resumePoint(steps: RecordedStep[], from: number, others: Performed[]): number | undefined {
  const acted = others.filter(({ action }) => !isPassive(traitsOf(action)));
  const last = acted.at(-1);
  if (!last) return undefined;
  const ahead = steps.slice(from).filter(({ action }) => !isPassive(traitsOf(action)));
  const isOneForOne = acted.every((each, index) => standsFor(each, ahead[index]));
  // A form may have been filled in differently, as long as it was then sent as before.
  const covered = isOneForOne
    ? ahead[acted.length - 1]
    : ahead.find(
        (step) => (step.effect?.submitted || step.effect?.url) && standsFor(last, step) && hasSameName(last, step),
      );
  if (!covered) return undefined;

  const next = steps.indexOf(covered) + 1;
  const sent = acted.filter(({ result }) => result.submitted).length;
  const isSentAlike = isOneForOne || sent === steps.slice(from, next).filter(({ effect }) => effect?.submitted).length;
  return isSentAlike && !steps[next]?.batched ? next : undefined;
}

/** The same thing was done, though perhaps with another value or to another row, option or link. */
function standsFor(performed: Performed, step: RecordedStep | undefined): boolean {
  const { action, result, before } = performed;
  const { element } = result;
  const target = step?.target;
  if (!element || !target)
    return !element && !target && action.command === step?.action.command && action.accept === step.action.accept;
  if (element.role !== target.role) return false;
  const isSameCommand =
    action.command === step.action.command || (isTick(element) && hasEffect(action, 'press', 'fill'));
  const isAlternative = !isField(element) && /^(radio|option|link)$/.test(element.role);
  const wasRenamed = !before.elements.some(
    ({ role, name }) => role === target.role && fold(name) === fold(target.name),
  );
  return isSameCommand && (hasSameName(performed, step) || isAlternative || wasRenamed);
}

function hasSameName({ result }: Performed, { target }: RecordedStep): boolean {
  return fold(result.element?.name ?? '') === fold(target?.name ?? '');
}
