// When a step is shown a screenshot, and which failed action a vision model may put right.
import { z } from 'zod';
import type { AnyAction, Point } from '../core/action.ts';
import type { Screenshot } from '../core/observation.ts';
import { fill } from '../core/placeholders.ts';
import type { DecideContext } from '../core/planner.ts';
import { estimateTokens } from '../core/tokens.ts';
import { callsFor } from '../providers/provider-error.ts';
import { pointsIn, requestedScreenshot } from './points.ts';
import { hasFailure } from './routing.ts';

/** `auto` attaches a screenshot when the model asks, when the page is mostly a canvas, and after repeated failure. */
export type Vision = 'auto' | 'always' | 'never';

/** Where a vision model saw something. */
export interface Sighting {
  /** In CSS pixels, ready to be a target. */
  point: Point;
  /** From 0 to 1, by the model's own account. */
  confidence: number;
}

const FAILURES_BEFORE_LOOKING = 2;
/** With more text than this around it, a canvas is taken for an illustration. */
const MOST_TOKENS_BESIDE_CANVAS = 1_000;

/** The screenshot that this step should be shown, if any. */
export async function screenshotFor(vision: Vision, context: DecideContext): Promise<Screenshot | undefined> {
  if (vision === 'never') return undefined;
  if (context.observation.screenshot) return context.observation.screenshot;
  const requested = requestedScreenshot(context.history?.at(-1));
  if (vision === 'auto' && !requested && !needsEyes(context)) return undefined;
  return (await context.screenshot?.()) ?? requested;
}

function needsEyes({ observation: { elements, text }, history = [] }: DecideContext): boolean {
  const hasCanvas = elements.some(({ role, states }) => role === 'canvas' && !states?.includes('covered'));
  const failures = history.slice(-FAILURES_BEFORE_LOOKING).filter(hasFailure).length;
  // Text seldom shows what came of aiming at a point.
  const pointed = history.at(-1)?.decision.actions.some((action) => pointsIn(action).length > 0) ?? false;
  return (
    (hasCanvas && estimateTokens(text) <= MOST_TOKENS_BESIDE_CANVAS) || failures === FAILURES_BEFORE_LOOKING || pointed
  );
}

/** The click or hover that has just failed because no element has its target's words, and those words. */
export function missedIn({
  history = [],
  variables,
}: DecideContext): { action: AnyAction; wanted: string } | undefined {
  const step = history.at(-1);
  const result = step?.results.at(-1);
  const action = step?.decision.actions[step.results.length - 1];
  // A recorded target that has gone must not be swapped for whatever looks like it.
  if (
    !action ||
    history.some(({ decision }) => decision.source === 'replay') ||
    result?.error?.kind !== 'not_found' ||
    result.element
  )
    return undefined;
  const { command, target } = action;
  if (!target || (command !== 'click' && command !== 'hover')) return undefined;
  if (typeof target === 'string')
    return /^e\d+$/.test(target) ? undefined : { action, wanted: fill(target, variables) };
  if (!('name' in target) || target.exact) return undefined;
  const words = [target.role, target.name, target.near && `near ${target.near}`].filter(Boolean).join(' ');
  return { action, wanted: fill(words, variables) };
}

/** An outage can strike a call with an image and spare the next without, but hardly this many times running. */
const FAILURES_BEFORE_BLIND = 3;

/** Whether the model of one run takes images, as far as its calls have shown. */
export class ImageSupport {
  #hasTakenOne = false;
  #failures = 0;

  get isRuledOut(): boolean {
    return !this.#hasTakenOne && this.#failures >= FAILURES_BEFORE_BLIND;
  }

  passed(): void {
    this.#hasTakenOne = true;
  }

  /** A call failed with an image and then passed without. Only where the API rejected the request does that settle it. */
  failed(error: unknown): void {
    this.#failures += callsFor(error, 'simplify') ? FAILURES_BEFORE_BLIND : 1;
  }
}

export const LOCATING = `You find things in a screenshot of a web page. Reply with JSON only: {"x":120,"y":45,"confidence":0.9}.
x and y are the centre of the thing, counted from the top left of the screenshot. confidence, from 0 to 1, is how sure you are that this is the thing; give 0 if it is not there.`;

export const sightingReply = z.object({ x: z.number(), y: z.number(), confidence: z.number().min(0).max(1) });
