/** A row of a CSV file or a worksheet. Every cell is text. */
export interface SheetRow {
  /** Where the row starts in the file, from 1. */
  line: number;
  cells: string[];
  /** Why a cell may not be what its author meant, at that cell's index. */
  doubts?: Array<string | undefined>;
  /** The currency or other words that a number's format draws beside it, at that cell's index. */
  units?: Array<string | undefined>;
  /** A filter or a person has hidden it. */
  hidden?: boolean;
}
