// A page as the lines in which it differs from the one that the model saw last.
import diffSequences from '@jest/diff-sequences';
import type { Observation, PageLine } from '../../core/observation.ts';
import { relabel } from '../../core/page-text.ts';
import { HOW_TO_REACH, isRendered, renderHeader, renderLine } from '../../perception/render.ts';

/** The whole page after a navigation; otherwise what changed, unless that takes more to say. */
export function describePage(page: Observation, before: Observation | undefined): string {
  if (!before || !isSamePage(before, page)) return page.text;
  const changes = describeChanges(before.lines ?? [], page.lines ?? []);
  // Every token here is read again at each later step. The address and title are known, and the lines say what changed.
  const known = renderHeader({ url: before.url, title: before.title, lines: [] });
  const header = renderHeader(changes.length ? { ...page, change: undefined } : page);
  const text = [
    ...header.filter((line) => !known.includes(line)),
    changes.length ? 'The same page. Only the changes:' : 'The same page. Every line is as it was.',
    ...changes,
    ...(page.omitted ? [`More of the page is left out. ${HOW_TO_REACH}`] : []),
  ].join('\n');
  return text.length < page.text.length ? text : page.text;
}

function isSamePage(before: Observation, page: Observation): boolean {
  const activeTab = ({ tabs }: Observation): string | undefined => tabs?.find(({ active }) => active)?.id;
  return (
    before.url === page.url &&
    page.change?.kind !== 'navigated' &&
    activeTab(before) === activeTab(page) &&
    // The lines must be what the model was shown.
    [before, page].every((each) => !each.dialog && !each.problem && isRendered(each))
  );
}

/** Each run of changed lines, after the unchanged ones that say where it is. */
function describeChanges(before: PageLine[], after: PageLine[]): string[] {
  const [was, is] = [before.map(withoutNewMarks), after.map(withoutNewMarks)];
  const described: string[] = [];
  let [oldAt, newAt] = [0, 0];
  /** The lines of `after` up to here have been told, or passed over. */
  let told = 0;
  const describeUpTo = (oldEnd: number, newEnd: number): void => {
    const [gone, added] = [was.slice(oldAt, oldEnd), is.slice(newAt, newEnd)];
    if (!gone.length && !added.length) return;
    const depth = (added.length ? after[newAt] : before[oldAt])?.depth;
    for (const index of placeOf(after, newAt, depth).filter((each) => each >= told)) {
      if (index > told) described.push('…');
      described.push(`same: ${is[index]}`);
      told = index + 1;
    }
    described.push(...gone.map((line) => `gone: ${line}`), ...added.map((line) => `now:  ${line}`));
    told = newEnd;
  };
  diffSequences(
    was.length,
    is.length,
    (oldIndex, newIndex) => was[oldIndex] === is[newIndex],
    (common, oldStart, newStart) => {
      describeUpTo(oldStart, newStart);
      [oldAt, newAt] = [oldStart + common, newStart + common];
    },
  );
  describeUpTo(was.length, is.length);
  return described;
}

/** The indices of the rows and groups that hold a line of this depth at `index`, and of the line before it. */
function placeOf(lines: PageLine[], index: number, depth = 0): number[] {
  const place: number[] = [];
  let inside = depth;
  for (let at = index - 1; at >= 0; at--) {
    const own = lines[at]?.depth ?? 0;
    if (own < inside || at === index - 1) place.unshift(at);
    inside = Math.min(inside, own);
    if (inside === 0) break;
  }
  return place;
}

/** A control is marked as new for one step, and losing that mark is no change. */
function withoutNewMarks(line: PageLine): string {
  return renderLine(relabel(line, (id) => ({ id, isNew: undefined })));
}
