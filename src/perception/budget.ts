// Chooses what to show of a page that is larger than the token budget.
import type { Omitted } from '../core/observation.ts';
import type { Heading } from '../core/page-tree.ts';
import { clip } from '../core/text.ts';
import { estimateTokens } from '../core/tokens.ts';
import { textOf } from './element-identity.ts';
import { isInDialog, type Line } from './lines.ts';
import { HOW_TO_REACH, renderLine, renderOutline } from './render.ts';
import { isPartial, type Snapshot } from './snapshot.ts';

const OUTLINE_SHARE = 0.1;
/** An id, and the word that may mark it as new. */
const ID_TOKENS = 2;
const GAP_TOKENS = 2;

export function costOf(line: Line): number {
  return estimateTokens(renderLine(line.content)) + line.nodes.length * ID_TOKENS + 1;
}

/** All the lines if they fit; otherwise those nearest the viewport, and what is missing. */
export function fit(snapshot: Snapshot, lines: Line[], maxTokens: number): { shown: Line[]; omitted?: Omitted } {
  if (maxTokens === Number.POSITIVE_INFINITY) return { shown: lines };
  const costs = lines.map(costOf);
  if (!isPartial(snapshot) && costs.reduce((sum, cost) => sum + cost, 0) <= maxTokens) return { shown: lines };

  // People read downward, so what lies above counts as twice as far.
  const remoteness = lines.map((line) =>
    line.away === 0 && isInDialog(line) ? -1 : line.away < 0 ? -2 * line.away : line.away,
  );
  const nearestFirst = lines.map((_, index) => index).sort((a, b) => (remoteness[a] ?? 0) - (remoteness[b] ?? 0));
  const kept = new Set<number>();
  let room = maxTokens * (1 - OUTLINE_SHARE) - estimateTokens(HOW_TO_REACH) - 20;
  for (const index of nearestFirst) {
    room -= (costs[index] ?? 0) + (kept.has(index - 1) || kept.has(index + 1) ? 0 : 2 * GAP_TOKENS);
    if (room < 0) break;
    kept.add(index);
  }

  const shown = lines.flatMap((line, index): Line[] => {
    if (kept.has(index)) return [line];
    return index === 0 || kept.has(index - 1) ? [{ ...line, content: { cells: [], gap: true }, nodes: [] }] : [];
  });
  const dropped = lines.filter((_, index) => !kept.has(index));
  const above = snapshot.skipped.above || dropped.some((line) => line.away < 0);
  const below = snapshot.skipped.below || dropped.some((line) => line.away >= 0);
  const headings = outline(missingHeadings(snapshot, lines, kept), maxTokens * OUTLINE_SHARE);
  return { shown, omitted: { ...(above && { above: [] }), ...(below && { below: [] }), ...headings } };
}

function missingHeadings(snapshot: Snapshot, lines: Line[], kept: Set<number>): Heading[] {
  const headings = (shown: boolean): Heading[] =>
    lines
      .filter((line, index) => line.owner.kind === 'heading' && kept.has(index) === shown)
      .map(({ owner, away }) => ({ text: textOf(owner), away }));
  if (!snapshot.outline.length) return headings(false);
  const seen = new Set(headings(true).map((heading) => heading.away));
  return snapshot.outline.filter((heading) => !seen.has(heading.away));
}

/** Thins the headings evenly until they fit, so that the outline still spans the page. */
function outline(headings: Heading[], maxTokens: number): Omitted {
  for (let stride = 1; stride <= headings.length; stride++) {
    const sides: Omitted = {};
    for (const { text, away } of headings.filter((_, index) => index % stride === 0)) {
      const side = away < 0 ? 'above' : 'below';
      sides[side] ??= [];
      sides[side].push(clip(text, 50));
    }
    if (estimateTokens(renderOutline(sides).join('\n')) <= maxTokens) return sides;
  }
  return {};
}
