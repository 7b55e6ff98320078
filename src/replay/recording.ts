// The stored form of a recording. In its text, `{{name}}` is a variable and `{{#}}` any figure.
import { createHash } from 'node:crypto';
import type { Point, Variables } from '../core/action.ts';
import type { Basis } from '../core/step.ts';
import { squash } from '../core/text.ts';

/** An element by what it means. */
export interface RecordedTarget {
  role: string;
  name: string;
  /** The cells of its row, as far as they say which row it is. `*` stands for any words, and `#` for any figure. */
  row?: string[];
  /** For an element outside any row, text that comes shortly before it. */
  after?: string[];
  group?: string;
  frames?: string[];
  /** No other element had its role and name. */
  alone?: boolean;
  /** Where only their order tells elements apart: which it was, from 0, of how many, and whether it was a blank field. */
  position?: { index: number; of: number; empty?: boolean };
  /** Whether it was ticked, pressed or expanded, for an action that flips it. */
  on?: boolean;
  /** The place of the form that it sends, from `/` on the page's own site. For a link that stayed on that site, `/`. */
  leadsTo?: string;
  /** Where it was, if it was given by its place. The other fields then say what was there. */
  at?: { selector: string } | Point;
}

/** What a decision rested on. It is repeated only while all of this is the same. */
export interface DecisionInputs {
  /** The variables whose values it judged, with those values. */
  variables?: Variables;
  /** The local day, if the date counted. */
  day?: string;
  /** It may have been read from a picture that cannot be compared. */
  picture?: boolean;
  /** A digest of what was drawn under each point that it pressed. */
  pixels?: Array<{ at: Point; digest: string }>;
  /** The addresses of the links that it took a URL from. */
  links?: string[];
  /** The variables whose values started no row. */
  unlisted?: string[];
  /** The message of the dialog that was open. */
  dialog?: string;
  /** What the page stated. */
  shows?: string[];
  /** What earlier pages had stated. */
  showed?: string[];
  /** The page may have nothing but `shows`: outside its lists, or anywhere. */
  nothingElse?: 'outside lists' | 'anywhere';
  /** How much text the page had. More of both is a new message; more of one alone is a longer list, or other markup. A list of sentences counts as an alert. */
  size?: { messages: number; cells: number; alerts?: number };
  /** All of the page in order, and a digest of all that came before it, for a comparison or a calculation. */
  everything?: { page: string[]; earlier: string };
  /** A digest of what reads, files, scripts and the caller's own actions had returned. */
  results?: string;
  /** From version 1, which kept too little: the checks that it did keep, and what it cannot vouch for. */
  version1?: { copied?: string[]; figures?: string; choices?: string; judgement?: 'choice' | 'value' };
}

/** The rest of a target's row, which is an input as well. */
export interface RowInputs {
  /** `*` stands for a cell that the decision did not rest on. */
  cells: string[];
  /** A digest of the values that name the row, where its figures count only for that very row. */
  figuresFor?: string;
  columns?: RowColumns;
}

/** All of a row in order, with its fields, signs and blank cells. */
export interface RowColumns {
  /** `*` stands for one that the decision did not rest on. */
  entries: string[];
  headings?: string[];
}

/** How the page was after a step. */
export interface ExpectedPage {
  /** `*` stands for a segment with a digit, and `**` for any segment. */
  url?: string;
  shows?: string[];
  hides?: string[];
}

/** What an action brought about. */
export interface Effect extends ExpectedPage {
  changed?: boolean;
  submitted?: boolean;
  downloaded?: boolean;
  /** The list had an option of exactly the name that was asked for. */
  chosen?: boolean;
  /** Its requests were answered while it lasted. */
  answered?: boolean;
  /** The field for which the browser would not send the form, and which a later step put right. */
  invalidField?: string;
  /** The error statuses that its requests got even so. */
  statuses?: number[];
  /** The alerts that appeared. */
  alerts?: string[];
  /** The sentences that appeared, where `shows` does not ask for them. No other may. */
  sentences?: string[];
  /** For an action that sent something, the messages that came and went while it lasted. */
  passing?: string[];
  /** How many lines appeared outside the lists, if they were few. */
  messageCount?: number;
}

export interface RecordedStep {
  /** Without the fields that name elements or tabs, which follow. */
  action: { command: string; [field: string]: unknown };
  target?: RecordedTarget;
  to?: RecordedTarget;
  /** 0 is the tab that the run began in, 1 the first that it opened, and so on. */
  tab?: number;
  /** It was decided together with the step before, which has the basis and the inputs. */
  batched?: boolean;
  /** What the model said that the decision rested on. Without it, `inputs` follow the strict rule. */
  basis?: Basis;
  inputs?: DecisionInputs;
  row?: RowInputs;
  effect?: Effect;
}

/** A successful run, reduced to what is needed to do it again and to check that it was done. */
export interface Recording {
  version: 2;
  /** A named recording is kept until it is deleted. */
  name?: string;
  goal: string;
  /** The starting page. */
  url: string;
  /** From 2, where the same goal was given again at the same URL, on a page that had moved on. */
  variant?: number;
  /** A digest of the agent's instructions, if it had any. */
  instructions?: string;
  /** The variables that may have any value. */
  variables: string[];
  /** The variables that must have these values, because no step accounts for them. */
  fixed: Variables;
  /** ISO 8601. */
  recordedAt: string;
  /** From version 1: when the date that the goal is relative to has passed. */
  validUntil?: string;
  /** Where the browser was before the first step. */
  start: string;
  /** Some text of the starting page, to tell variants apart. */
  startText?: string[];
  steps: RecordedStep[];
  /** What the page was like at the end. */
  end: ExpectedPage;
  /** What the model said that its `finish` rested on. */
  basis?: Basis;
  /** The run's message, where that told of what it had seen. It is given again only while `inputs` are the same. */
  answer?: { message: string; inputs: DecisionInputs };
  /** Set when the output is what the last script returns, or an object with that in one field. */
  output?: { from: 'script'; field?: string };
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** Recordings are keyed by goal template and starting page. The goal's first words make a file easy to spot. */
export function idOf({ goal, url, variant }: Pick<Recording, 'goal' | 'url' | 'variant'>): string {
  const words = goal.toLowerCase().match(/[a-z\d]{1,12}/g) ?? [];
  const digest = digestOf(`${squash(goal)}\n${URL.canParse(url) ? new URL(url).href : url}`);
  return [...words.slice(0, 5), digest, ...(variant ? [variant] : [])].join('-');
}
