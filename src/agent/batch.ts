// Whether the rest of a decision's actions still apply, once one of them has moved the browser on.
import { hasEffect } from '../actions/commands.ts';
import type { AnyAction } from '../core/action.ts';
import { isElementId } from '../core/performed.ts';
import type { Step } from '../core/step.ts';
import { fold } from '../core/text.ts';
import { pointsIn } from '../inference/points.ts';

/** `next` is the action that follows the step's results so far. */
export function stillApplies(next: AnyAction, step: Step, hasDialog: boolean): boolean {
  const { decision, results } = step;
  if (!results.some(({ navigated }) => navigated)) return true;
  // A dialog and an error page must be read first. A replay checks each page that it comes to.
  const needsReading = hasDialog || results.some(({ details }) => details?.errorStatus);
  if (needsReading || decision.source === 'replay' || hasEffect(next, 'speak')) return false;
  const isTiedToPage =
    [next.target, next.to].some(isElementId) || pointsIn(next).length > 0 || meansOldPage(next, step);
  return !isTiedToPage || results.every(({ navigated }, index) => !navigated || keepsPage(step, index));
}

/** The page went as a side effect, and the very next action names a control that was on it. */
function meansOldPage({ target }: AnyAction, { observation, decision, results }: Step): boolean {
  const cause = decision.actions[results.length - 1];
  if (!cause || !results.at(-1)?.navigated || hasEffect(cause, 'navigate', 'tab')) return false;
  const name = typeof target === 'object' ? 'name' in target && target.name : target;
  return Boolean(name) && observation.elements.some((element) => fold(element.name) === fold(String(name)));
}

/** Only a frame was loaded, or a field wrote itself into the address. Each id is checked again as it is used. */
function keepsPage({ observation, decision, results }: Step, index: number): boolean {
  const action = decision.actions[index];
  const { url, activeTab } = results[index]?.details ?? {};
  if (!action || activeTab || !hasEffect(action, 'press', 'fill', 'view', 'read')) return false;
  const before = results.slice(0, index).findLast(({ details }) => details?.url)?.details?.url ?? observation.url;
  const withoutQuery = (address: string): string => address.replace(/\?[^#]*|#$/g, '');
  return !url || (hasEffect(action, 'fill') && !action.submit && withoutQuery(url) === withoutQuery(before));
}
