// How the oracles read and work an application. All that they learn comes from an observation's lines, or from the
// text of a file in a result.
import { z } from 'zod';
import type { AnyAction } from '../../core/action.ts';
import type { LinePart, PageElement } from '../../core/observation.ts';
import { isControl, linesIn, wordsIn } from '../../core/page-text.ts';
import { hasPhrase } from '../../core/text.ts';
import { click, select, type } from '../oracle-actions.ts';
import { notShown, type View } from '../oracle-view.ts';

/** Each `yield` is one step. */
export type Chore<Outcome = void> = Generator<AnyAction | AnyAction[], Outcome, void>;

/** A table's row: its text by heading, and its first control, or the first in a column. */
export type TableRow<Heading extends string> = Record<Heading, string> & { control(column?: Heading): PageElement };

export const BACK: AnyAction = { command: 'back' };

const pagesRead = z.object({ page: z.number(), pages: z.number() });

export class Clerk {
  /** Sent with every step while it is set, since a small model's prompt keeps only the latest notes. */
  note = '';

  constructor(readonly view: View) {}

  /** The value that follows a label among a record's details. */
  detail(label: string): string {
    const cells = linesIn(this.view.observation).flatMap(({ cells }) => cells.map(textOf));
    const at = cells.indexOf(label);
    return (at < 0 ? undefined : cells[at + 1]) ?? notShown(`value for "${label}"`);
  }

  mentions(phrase: string): boolean {
    return linesIn(this.view.observation).some((line) => hasPhrase(wordsIn(line).join(' '), phrase));
  }

  /** The rows of the table that has these headings. */
  rows<Heading extends string>(...headings: Heading[]): Array<TableRow<Heading>> {
    const lines = linesIn(this.view.observation);
    const start = lines.findIndex(
      ({ row, cells }) => row && headings.every((heading) => cells.map(textOf).includes(heading)),
    );
    const { cells: header, depth = 0 } = lines[start] ?? notShown(`table with ${headings.join(', ')}`);
    const end = lines.findIndex((line, index) => index > start && (line.depth ?? 0) < depth);
    const rows = lines.slice(start + 1, end < 0 ? undefined : end).filter(({ row }) => row);
    return rows.map(({ cells }) => {
      const under = (heading: Heading): LinePart[] => cells[header.map(textOf).indexOf(heading)] ?? [];
      const control = (column?: Heading): PageElement => {
        const { id } = (column ? under(column) : cells.flat()).find(isControl) ?? {};
        return this.view.all('*').find((element) => element.id === id) ?? notShown('control in that row');
      };
      const texts = Object.fromEntries(headings.map((heading) => [heading, textOf(under(heading))]));
      return { ...(texts as Record<Heading, string>), control };
    });
  }

  /**
   * Visits each row of a list once, page after page. The first heading tells rows apart. A visit ends on the list, or
   * else returns something, which ends the search.
   */
  *eachRow<Heading extends string, Found>(
    headings: [Heading, ...Heading[]],
    visit: (row: TableRow<Heading>) => Chore<Found>,
  ): Chore<Found | undefined> {
    const visited = new Set<string>();
    for (;;) {
      const row = this.rows(...headings).find((each) => !visited.has(each[headings[0]]));
      if (row) {
        visited.add(row[headings[0]]);
        const found = yield* visit(row);
        if (found) return found;
      } else if (this.view.find('link', 'Next')) yield this.follow('Next');
      else return undefined;
    }
  }

  /** Downloads a file, and gives its lines. */
  *download(link: PageElement): Chore<string[]> {
    yield click(link);
    const { filename: file } = this.view.result?.downloads?.[0] ?? notShown('download');
    const lines: string[] = [];
    for (let next: AnyAction | false = { command: 'read', file }; next; ) {
      yield next;
      const { text } = this.view.result?.files?.[0] ?? notShown(`text of ${file}`);
      const { page, pages } = pagesRead.parse(this.view.result?.data);
      lines.push(...text.split('\n'));
      next = page < pages && { command: 'read', file, page: page + 1 };
    }
    return lines;
  }

  follow(name: string | RegExp): AnyAction {
    return click(this.view.get('link', name));
  }

  /** Fills in fields and lists by their labels, and presses the button. */
  submit(button: string, values: Record<string, string> = {}): AnyAction[] {
    const entries = Object.entries(values).map(([label, value]) => {
      const control = this.view.get('textbox|combobox', label);
      return control.options ? select(control, value) : type(control, value);
    });
    return [...entries, click(this.view.get('button', button))];
  }

  /** Goes to an application's tab, or opens it from the top bar. */
  switchTo(application: string): AnyAction {
    const tab = this.view.observation.tabs?.find(({ title }) => title.endsWith(application));
    return tab ? { command: 'switch_tab', tab: tab.id } : this.follow(application);
  }
}

/** Such as `INV-12 $5.00, INV-14 $7.50`, for a note. */
export function listed(values: Map<string, string>): string {
  return [...values].map((pair) => pair.join(' ')).join(', ') || 'none';
}

function textOf(cell: LinePart[]): string {
  return wordsIn({ cells: [cell] }).join(' ');
}
