// A target's row, column by column. An element's own `row` only says which row it is: it is cut short, has each text
// once, and has nothing of the row's fields.
import type { Variables } from '../core/action.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import type { Piece } from '../core/page-text.ts';
import { quote } from '../core/text.ts';
import { bareLabel, CELL_EDGE, isField, isTick, statedBy } from './page-facts.ts';
import { fits, masked, normal, says, spelled } from './patterns.ts';
import type { RowColumns } from './recording.ts';
import { isSign, piecesWithSigns } from './signs.ts';

export interface RowEntry {
  text: string;
  column: number;
  /** The control that it is about. */
  id?: string;
  isSign: boolean;
}

interface ShownRow {
  entries: RowEntry[];
  /** The first row of its table, by column. */
  headings: string[];
}

/** Nothing where the page shows no row that the element has to itself. */
export function rowAround(element: PageElement, page: Observation): ShownRow | undefined {
  const pieces = piecesWithSigns(page);
  const own = pieces.find(({ id }) => id && id === element.id);
  if (own?.row === undefined) return undefined;
  const inRow = pieces.filter(({ row }) => row === own.row);
  if (inRow.some(({ id, role, text }) => id !== own.id && role === own.role && text === own.text)) return undefined;

  const elements = new Map(page.elements.map((each) => [each.id, each]));
  const entries = inRow.flatMap((piece): RowEntry[] => {
    const control = elements.get(piece.id ?? '');
    const texts = control ? heldBy(control) : [piece.text];
    return texts.map((text) => ({ text, column: piece.cell, id: piece.id, isSign: isSign(piece) }));
  });
  const table = own.within.at(-1);
  const first = table && pieces.find(({ row, within }) => row !== undefined && within.at(-1) === table);
  const above = first && first.row !== own.row ? pieces.filter(({ line }) => line === first.line) : [];
  return { entries, headings: byColumn(above) };
}

/** A blank field keeps its place, so that filling it in moves nothing. */
function heldBy(control: PageElement): string[] {
  const stated = statedBy(control);
  return !stated.length && (isField(control) || isTick(control)) ? [`${bareLabel(control.name)}:`] : stated;
}

function byColumn(pieces: Piece[]): string[] {
  return Array.from({ length: (pieces.at(-1)?.cell ?? -1) + 1 }, (_, column) =>
    normal(pieces.find(({ cell }) => cell === column)?.text ?? ''),
  );
}

/** `anyFigure` is for another row than the recorded one, where its figures are free to differ. */
export function columnsDifference(
  recorded: RowColumns,
  row: ShownRow,
  variables: Variables,
  anyFigure: boolean,
): string | undefined {
  const now = inOrderOf(recorded.headings ?? [], row);
  const isSame =
    now.length === recorded.entries.length &&
    recorded.entries.every(
      (entry, index) => entry === '*' || fits(anyFigure ? masked(entry) : entry, now[index] ?? '', variables),
    );
  const was = recorded.entries.map((entry) => (entry === '*' ? '…' : spelled(entry, variables)));
  return isSame ? undefined : `its row now says ${quote(now.join(CELL_EDGE))}, not ${quote(was.join(CELL_EDGE))}`;
}

/** Columns may move only together with their headings. */
function inOrderOf(recorded: string[], { entries, headings }: ShownRow): string[] {
  const places = headings.map((heading) =>
    recorded.includes(heading) ? recorded.indexOf(heading) : recorded.findIndex((each) => says(heading, each)),
  );
  const isKnown = !places.includes(-1) && new Set(places).size === recorded.length;
  const placeOf = ({ column }: RowEntry): number => (isKnown ? (places[column] ?? column) : 0);
  return entries.toSorted((a, b) => placeOf(a) - placeOf(b)).map(({ text }) => text);
}
