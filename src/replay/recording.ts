// The stored form of a recording. In its text, `{{name}}` is a variable.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Point, Variables } from '../core/action.ts';
import { squash } from '../core/text.ts';
import type { Format } from '../store/records.ts';

/** An element by what it means. */
export interface RecordedTarget {
  role: string;
  name: string;
  /** The parts of its row, as far as they say which row it is. `*` stands for any words, and `#` for any figure. */
  row?: string[];
  /** For an element outside any row, text that comes shortly before it. */
  after?: string[];
  group?: string;
  frames?: string[];
  /** No other element had its role and name. */
  alone?: boolean;
  /** Whether it was ticked, pressed or expanded, for an action that flips it. */
  on?: boolean;
  /** Where it was, if its meaning does not say enough to find it. */
  at?: { selector: string } | Point;
}

/** What an action brought about. In its text, `*` stands for a word with a digit in it, and `**` for any word. */
export interface Effect {
  changed?: boolean;
  submitted?: boolean;
  downloaded?: boolean;
  /** The list had an option of exactly the name that was asked for. */
  chosen?: boolean;
  url?: string;
  shows?: string[];
  hides?: string[];
}

/** What a planner went by when it chose an action, which must still hold for the action to be right. */
export interface Precondition {
  /** The page text that a value was copied from. */
  copied?: string[];
  /** A digest of the page's figures, from which a value was worked out. */
  figures?: string;
  /** A digest of all that there was to choose from. */
  choices?: string;
  /** The message of the dialog that is answered. */
  dialog?: string;
}

export interface RecordedStep {
  /** Without the fields that name elements or tabs, which follow. */
  action: { command: string; [field: string]: unknown };
  target?: RecordedTarget;
  to?: RecordedTarget;
  /** 0 is the tab that the run began in, 1 the first that it opened, and so on. */
  tab?: number;
  /** It was decided together with the step before. */
  batched?: boolean;
  premise?: Precondition;
  effect?: Effect;
}

/** A successful run, reduced to what is needed to do it again and to check that it was done. */
export interface Recording {
  version: 1;
  /** A named recording is kept until it is deleted. */
  name?: string;
  goal: string;
  /** The starting page. */
  url: string;
  /** The variables that may have any value. */
  variables: string[];
  /** The variables that must have these values, because the steps would not follow a change. */
  fixed: Variables;
  /** ISO 8601. */
  recordedAt: string;
  /** When the date that the goal is relative to has passed. */
  validUntil?: string;
  /** Where the browser was before the first step. */
  start: string;
  steps: RecordedStep[];
  /** What the page was like at the end. */
  end: Pick<Effect, 'url' | 'shows' | 'hides'>;
  /** Set when the output is what the last script returns, or an object with that in one field. */
  output?: { from: 'script'; field?: string };
}

const texts = z.array(z.string());
const moment = z.iso.datetime({ offset: true });

const target = z.object({
  role: z.string(),
  name: z.string(),
  row: texts.optional(),
  after: texts.optional(),
  group: z.string().optional(),
  frames: texts.optional(),
  alone: z.boolean().optional(),
  on: z.boolean().optional(),
  at: z.union([z.object({ selector: z.string() }), z.object({ x: z.number(), y: z.number() })]).optional(),
});

const state = z.object({ url: z.string(), shows: texts, hides: texts }).partial();
const effect = state
  .extend({ changed: z.boolean(), submitted: z.boolean(), downloaded: z.boolean(), chosen: z.boolean() })
  .partial();

const step = z.object({
  action: z.looseObject({ command: z.string() }),
  target: target.optional(),
  to: target.optional(),
  tab: z.int().min(0).optional(),
  batched: z.boolean().optional(),
  premise: z
    .object({ copied: texts, figures: z.string(), choices: z.string(), dialog: z.string() })
    .partial()
    .optional(),
  effect: effect.optional(),
});

export const recordingFormat: Format<Recording> = {
  name: 'recording',
  version: 1,
  schema: z.object({
    version: z.literal(1),
    name: z.string().min(1).optional(),
    goal: z.string().min(1),
    url: z.string().min(1),
    variables: texts,
    fixed: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
    recordedAt: moment,
    validUntil: moment.optional(),
    start: z.string(),
    steps: z.array(step).min(1),
    end: state,
    output: z.object({ from: z.literal('script'), field: z.string().optional() }).optional(),
  }),
};

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** Recordings are keyed by goal template and starting page. The goal's first words make a file easy to spot. */
export function idOf({ goal, url }: Pick<Recording, 'goal' | 'url'>): string {
  const words = goal.toLowerCase().match(/[a-z\d]{1,12}/g) ?? [];
  return [...words.slice(0, 5), digestOf(`${squash(goal)}\n${URL.canParse(url) ? new URL(url).href : url}`)].join('-');
}
