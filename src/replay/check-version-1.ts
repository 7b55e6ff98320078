// The inputs of a step from a version 1 recording. Its digests are of text as that version read it.
import { hasEffect } from '../actions/commands.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { piecesOf } from '../core/page-text.ts';
import { fold, hasPhrase, quote } from '../core/text.ts';
import { Wording } from './bindings.ts';
import { derivedIn, hasLooseFigure } from './judgements.ts';
import { ANY_WORD, figuresIn } from './patterns.ts';
import { digestOf, type RecordedStep, type Recording } from './recording.ts';
import type { Seen } from './seen.ts';

const UNKNOWN = 'which a version 1 recording did not keep';

export function version1Difference(
  step: RecordedStep,
  recording: Recording,
  seen: Seen,
  element: PageElement | undefined,
): string | undefined {
  const { copied = [], figures, choices, judgement } = step.inputs?.version1 ?? {};
  const { page } = seen;
  const wording = new Wording(recording.goal);
  const lines = copied.length ? linesIn(seen) : [];
  const lost = copied.find((text) => !lines.some((line) => hasPhrase(line, text)));
  if (lost) return `its value was copied from ${quote(lost)}, which the page no longer says`;
  if (figures && figures !== digestOfFigures(page)) return 'its value was worked out from figures that have changed';
  if (choices && choices !== digestOfChoices(page)) return 'it was chosen from a list that has changed';

  if (judgement === 'choice') return `it was chosen from a list, ${UNKNOWN}`;
  if (judgement && recording.variables.length) return `it may have rested on the variables' values, ${UNKNOWN}`;
  const isDerived = !copied.length && derivedIn(step.action, wording).length > 0;
  if (isDerived && seen.results.length) return `it may have rested on what was read before it, ${UNKNOWN}`;

  const named = [...wording.figures, ...Object.values(seen.variables).flatMap((value) => figuresIn(String(value)))];
  const isNamed = (text: string): boolean => figuresIn(text).every((figure) => named.includes(figure));
  const asked = page.dialog?.message ?? '';
  if (step.inputs?.dialog?.includes(ANY_WORD) && !isNamed(asked))
    return `the dialog says ${quote(asked)}, with figures ${UNKNOWN}`;
  if (
    page.dialog ||
    !(step.effect?.submitted || hasEffect(step.action, 'press')) ||
    !hasLooseFigure(recording.steps, wording)
  )
    return undefined;
  // The goal has an amount or a bound. That the page has the very same figure is all that can still be checked.
  const around = element?.row ? [element.row] : seen.facts.facts.map(({ text }) => text);
  const shown = around.flatMap(figuresIn);
  const other = around.find((text) => !isNamed(text));
  const isConfirmed = wording.figures.every((figure) => shown.includes(figure));
  return other && !isConfirmed ? `it may have rested on the figures in ${quote(other)}, ${UNKNOWN}` : undefined;
}

function linesIn(seen: Seen): string[] {
  const shown = [...seen.history.map(({ observation }) => observation), seen.page].flatMap((page) => {
    const lines: string[][] = [];
    for (const { line, text, role } of piecesOf(page))
      if (/^(text|heading|link|clickable)$/.test(role)) lines[line] = [...(lines[line] ?? []), text];
    const held = page.elements.map(
      ({ name, value, href, options }) => `${name} ${href ?? (options ? '' : value) ?? ''}`,
    );
    return [...lines.flatMap((pieces) => pieces.join(' ')), ...held, page.dialog?.message ?? ''];
  });
  return [...seen.results.flatMap((text) => text.replace(/\[e\d+ /g, '[').split('\n')), ...shown].map(fold);
}

function digestOfFigures(page: Observation): string {
  return digestOf(
    piecesOf(page)
      .flatMap(({ text }) => text.match(/\d+/g) ?? [])
      .join(),
  );
}

function digestOfChoices({ elements }: Observation): string {
  return digestOf(
    elements.flatMap(({ role, name, row }) => (row || role === 'link' ? `${name}\n${row}` : [])).join('\n'),
  );
}
