// Finds a part of a longer text, so that it alone can be selected or replaced.
import type { Field } from '../browser/in-page/fields.ts';
import { TabwrightError } from '../core/errors.ts';
import { literalPattern } from '../core/literal-pattern.ts';
import { quote } from '../core/text.ts';
import { nameElement } from '../perception/element-identity.ts';
import type { Operation } from './operation.ts';

/** Offsets in a text. */
export type Span = [start: number, end: number];

/** The one place where `part` is: as it is written, or else with other spaces and line breaks. */
export function spanOf({ target, session }: Operation, whole: string, part: string): Span {
  const name = nameElement(target.element);
  const patterns = [literalPattern(part), part.trim().split(/\s+/).map(literalPattern).join('\\s+')].filter(Boolean);
  const matchesIn = (text: string): RegExpExecArray[] =>
    patterns.map((pattern) => [...text.matchAll(new RegExp(pattern, 'g'))]).find((some) => some.length) ?? [];
  // Whether a guess is found must say nothing of text that a filter hides.
  const [match, ...others] = matchesIn(session.redactor.clean(whole)).length ? matchesIn(whole) : [];
  if (!match) throw new TabwrightError('not_found', `${name} does not hold ${quote(part)}. Give it as it is written.`);
  if (others.length)
    throw new TabwrightError(
      'ambiguous',
      `${name} holds ${quote(part)} ${others.length + 1} times. Give more of the words around it.`,
    );
  return [match.index, match.index + match[0].length];
}

/** A part of a secret would not be recognised, and could be guessed at letter by letter. */
export async function protectSecrets({ target, session }: Operation, whole: string, field?: Field): Promise<void> {
  const { redactor } = session;
  const standIn = redactor.hasSecrets && field ? await target.frame.call('textWithinReach', field.key) : '';
  if (field?.password || redactor.holdsSecret(`${whole}\n${standIn}`))
    throw new TabwrightError(
      'policy',
      `${nameElement(target.element)} holds a password or a secret, which cannot be selected or changed in part.`,
    );
}
