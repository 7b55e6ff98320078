// What only the live page can say of a decision's targets: what is drawn under a point, and where a form goes.
import { hasEffect } from '../actions/commands.ts';
import type { Effects } from '../browser/in-page/effects.ts';
import { listenersOf } from '../browser/listeners.ts';
import type { AnyAction, Point, Target, Variables } from '../core/action.ts';
import { isKind } from '../core/errors.ts';
import type { Observation } from '../core/observation.ts';
import { fill, mapStrings } from '../core/placeholders.ts';
import type { Decision } from '../core/step.ts';
import type { Executor } from '../executor/executor.ts';
import { type Located, TargetResolver } from '../executor/locate.ts';
import { pointsIn } from '../inference/points.ts';
import { zoomScreenshot } from '../perception/screenshot.ts';
import { neighboursOf } from './judgements.ts';
import { isField } from './page-facts.ts';
import { type DecisionInputs, digestOf } from './recording.ts';
import { shapeOf } from './scripts.ts';

/** Taken before a decision is carried out. */
export interface Probe {
  pixels?: DecisionInputs['pixels'];
  /** By the id of each target that sends a form, where that goes. */
  forms: Record<string, string>;
  /** The ids of those that stand beside another button that sends it. */
  choices: string[];
  /** The ids of the other targets that stand beside a control which does the same with another value. */
  twins: string[];
  /** What the page marks as times, if a target is a link. */
  times?: string[];
}

export async function probe(
  { actions, basis }: Decision,
  page: Observation,
  executor: Executor,
  variables: Variables = {},
): Promise<Probe> {
  const found: Probe = { forms: {}, choices: [], twins: [] };
  if (page.dialog || page.problem) return found;
  const presses = actions.filter((each) => hasEffect(each, 'press') || each.submit);
  for (const action of new Map(presses.map((each) => [JSON.stringify(each), each])).values()) {
    const [at] = pointsIn(action);
    const digest = at && (await pixelsAt(at, executor));
    if (digest && !found.pixels?.some((each) => each.digest === digest))
      found.pixels = [...(found.pixels ?? []), { at, digest }];

    const target = mapStrings(action.target, (text) => fill(text, variables)) as Target | undefined;
    const located = target && (await locate(target, executor));
    if (!located) continue;
    const { element } = located;
    const destination = await formSentBy(action, located, executor);
    if (destination) found.forms[element.id] = destination;
    if (element.role === 'link') found.times ??= (await located.frame.call('drawnText').catch(unlessGone))?.times;
    if (basis || !Object.keys(variables).length) continue;
    for (const { id } of neighboursOf(element, page)) {
      const neighbour = await locate(id, executor);
      if (!neighbour) continue;
      if (destination) {
        if (await formSentBy(action, neighbour, executor)) found.choices.push(element.id);
      } else if (!isField(element) && (await areTwins(located, neighbour).catch(unlessGone)))
        found.twins.push(element.id);
    }
  }
  return found;
}

/**
 * Their own listeners are the same code but for its constants. A framework gives every control the same listener, or
 * none, and then it takes the same markup too: Save and Cancel are styled apart, and France and Spain are not.
 */
async function areTwins(one: Located, other: Located): Promise<boolean> {
  if (one.frame !== other.frame) return false;
  const [own = [], others = []] = await Promise.all([one, other].map(listenersOn));
  if (String(own) === String(others)) return one.frame.call('areAlike', one.key, other.key);
  const [shape, otherShape] = await Promise.all([own, others].map((codes) => shapeOf(`[${codes}]`)));
  return shape !== '' && shape === otherShape;
}

async function listenersOn({ frame, key }: Located): Promise<string[]> {
  return (await listenersOf(frame, key)).flatMap(({ kind, code }) => (kind === 'pointer' && code) || []);
}

/** Where the action, aimed at `target`, would send a form. */
export async function formOf(action: AnyAction, target: Target, executor: Executor): Promise<string | undefined> {
  const located = await locate(target, executor);
  return located && formSentBy(action, located, executor);
}

async function formSentBy(
  action: AnyAction,
  { frame, key }: Located,
  { session }: Executor,
): Promise<string | undefined> {
  const { submits, form }: Partial<Effects> = (await frame.call('effectsOf', key).catch(unlessGone)) ?? {};
  return form && (submits || action.submit) ? session.redactor.clean(form.action) : undefined;
}

/** A digest of the picture under a point, and of its place. Nothing where words say what is there. */
export async function pixelsAt(point: Point, executor: Executor): Promise<string | undefined> {
  const located = await locate(point, executor);
  if (!located || (located.element.name && !/^(canvas|img|image|video)$/.test(located.element.role))) return undefined;
  const { frame, key } = located;
  const { session } = executor;
  const tab = await session.tab();
  const { viewport } = await new TargetResolver(session, tab).snapshot();
  const [picture, box] = await Promise.all([
    zoomScreenshot(tab, viewport, { frame, key, label: 'picture' }, []),
    frame.call('placeMarks', [key]),
  ]);
  return picture && digestOf(JSON.stringify([picture.data, box]));
}

function locate(target: Target, executor: Executor): Promise<Located | undefined> {
  return executor.locate(target, {}).catch(unlessGone);
}

/** The executor says what is wrong with a target when the action is done. */
export function unlessGone(error: unknown): undefined {
  if (isKind(error, 'not_found', 'ambiguous', 'stale', 'dialog', 'invalid', 'timeout')) return undefined;
  throw error;
}
