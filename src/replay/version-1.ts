// Version 1 of a recording kept neither what a decision rested on nor the page around it. Its steps are repeated under
// the strict rule as far as that can be checked, and go to the model wherever they may have taken a judgement.
import { placeholdersIn } from '../core/placeholders.ts';
import { Wording } from './bindings.ts';
import { dayOf, mayBeDate } from './dates.ts';
import { derivedIn, identityTexts, isFreeChoice } from './judgements.ts';
import { isField, isTick } from './page-facts.ts';
import { ANY_WORD } from './patterns.ts';
import type { ExpectedPage, RecordedStep, RecordedTarget, Recording } from './recording.ts';

/** It has the same outline, and a `premise` in place of a step's inputs. */
interface Version1Recording extends Omit<Recording, 'version' | 'steps'> {
  steps: Array<RecordedStep & { premise?: { copied?: string[]; figures?: string; choices?: string; dialog?: string } }>;
}

export function fromVersion1(stored: Version1Recording): Recording {
  const wording = new Wording(stored.goal);
  const day = dayOf(new Date(stored.recordedAt));
  const steps = stored.steps.map(({ premise: { dialog, ...kept } = {}, ...step }): RecordedStep => {
    const { action, target, to, effect } = step;
    const derived = derivedIn(action, wording);
    const isPicked = target !== undefined && isUnnamed(target, wording) && !kept.choices;
    const isByValue = derived.length > 0 || isFreeChoice(step) || target?.at !== undefined;
    const judgement = isPicked ? 'choice' : isByValue ? 'value' : undefined;
    const isDated = !stored.validUntil && !kept.copied && derived.some(mayBeDate);
    return {
      ...step,
      ...(target && { target: targetOf(target) }),
      ...(to && { to: targetOf(to) }),
      ...(effect && { effect: withPatterns(effect) }),
      inputs: {
        ...(isDated && { day }),
        ...(dialog !== undefined && { dialog: patternOf(dialog) }),
        version1: { ...kept, ...(judgement && { judgement }) },
      },
    };
  });
  return { ...stored, version: 2, steps, end: withPatterns(stored.end) };
}

/** One of several, which nothing that the user wrote points to. */
function isUnnamed(target: RecordedTarget, wording: Wording): boolean {
  const isNamed = identityTexts(target).some(
    (text) => placeholdersIn(text).length > 0 || (wording.says(text) && (text !== target.name || isTick(target))),
  );
  const isOneOfSeveral =
    (target.row !== undefined && !target.alone) || (target.role === 'radio' && /\d/.test(target.name));
  return isOneOfSeveral && !isField(target) && !isNamed;
}

function patternOf(text: string): string {
  return text.replace(/(?<=^|[\s/])\*\*?(?=$|[\s/])/g, ANY_WORD);
}

function targetOf({ group, frames, ...target }: RecordedTarget): RecordedTarget {
  return { ...target, ...(group && { group: patternOf(group) }), ...(frames && { frames: frames.map(patternOf) }) };
}

function withPatterns<Page extends ExpectedPage>(page: Page): Page {
  const { shows, hides } = page;
  return { ...page, ...(shows && { shows: shows.map(patternOf) }), ...(hides && { hides: hides.map(patternOf) }) };
}
