// All that one model is to be told for one step, whichever form of prompt it gets.
import type { Observation, Screenshot } from '../core/observation.ts';
import type { DecideContext } from '../core/planner.ts';
import { clip } from '../core/text.ts';
import { HOW_TO_REACH, isRendered, renderPage } from '../perception/render.ts';
import { LONGEST_LAST_RESULTS } from './history.ts';
import type { PromptContext } from './prompt.ts';

export interface StepQuestion extends PromptContext {
  /** The model may be sent images, at this step or a later one. */
  takesImages: boolean;
  /** The screenshot that goes with this step. */
  shown?: Screenshot;
  /** The notes have filled their room, and the model has been told so. */
  mayReplaceNotes: boolean;
  /** The part of the page and of the last results to show, where the whole has overflowed the model's context. */
  share?: number;
}

/** A result this short is never what overflows. */
const SHORTEST_CUT = 500;

/** The context with only `share` of its page and of its last step's results. Each cut is marked. */
export function shortened<Context extends DecideContext>(context: Context, share: number | undefined): Context {
  if (share === undefined) return context;
  const { observation, history = [] } = context;
  const cut = (message: string): string =>
    clip(message, Math.max(SHORTEST_CUT, Math.floor(Math.min(message.length, LONGEST_LAST_RESULTS) * share)));
  const last = history
    .slice(-1)
    .map((step) => ({ ...step, results: step.results.map((result) => ({ ...result, message: cut(result.message) })) }));
  return { ...context, observation: shortenedPage(observation, share), history: [...history.slice(0, -1), ...last] };
}

function shortenedPage(page: Observation, share: number): Observation {
  const { lines = [], text, omitted } = page;
  if (text.length <= SHORTEST_CUT) return page;
  if (!isRendered(page) || lines.length * share < 1)
    return { ...page, text: `${clip(text, Math.ceil(text.length * share))}\nThe rest was left out. ${HOW_TO_REACH}` };
  const kept = lines.slice(0, Math.floor(lines.length * share));
  const cut = { ...page, lines: kept, truncated: true, omitted: { ...omitted, below: omitted?.below ?? [] } };
  return { ...cut, text: renderPage(cut) };
}
