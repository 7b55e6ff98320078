// A Playwright Locator as a target. It is neither JSON nor usable from our own world in the page, so its element is
// marked for as long as it is needed, and found by that mark.
import { randomUUID } from 'node:crypto';
import type { Locator } from 'playwright-core';
import type { Session } from '../browser/session.ts';
import type { AnyAction, Target } from '../core/action.ts';
import { abortable, ignore, within } from '../core/deadline.ts';
import { causeOf, TabwrightError } from '../core/errors.ts';
import { hasMethod } from '../core/options.ts';

const UNMARK_PATIENCE_MS = 500;

export function isLocator(value: unknown): value is Locator {
  return hasMethod(value, 'elementHandle');
}

/** For people to read, as in `getByRole('button')`. */
export function withLocatorsAsText(action: { command: string }): AnyAction {
  const named = locatorsIn(action).map(([field, locator]) => [field, String(locator)]);
  return named.length ? { ...action, ...Object.fromEntries(named) } : action;
}

function locatorsIn(action: object | undefined): Array<[field: string, Locator]> {
  return Object.entries(action ?? {}).filter(([, value]) => isLocator(value));
}

/** The marks that one action or extraction has made. */
export class LocatorTargets {
  readonly #unmarks: Array<() => Promise<unknown>> = [];

  constructor(
    private readonly session: Session,
    private readonly timeoutMs: number,
    private readonly signal?: AbortSignal,
  ) {}

  /** The action with a selector for each Locator in it. Whatever else is wrong with it is left for `parse` to say. */
  async inAction(action: { command: string }): Promise<AnyAction> {
    let plain: AnyAction = action;
    for (const [field, locator] of locatorsIn(action)) plain = { ...plain, [field]: await this.mark(locator) };
    return plain;
  }

  /** Waits for the element, as Playwright would. */
  async mark(locator: Locator): Promise<Target> {
    if (locator.page() !== (await this.session.tab()).page)
      throw new TabwrightError('stale', `${locator} is in another tab than the active one; use switch_tab first.`);
    const attribute = `data-locator-${randomUUID().slice(0, 8)}`;
    const finding = locator.elementHandle({ timeout: Number.isFinite(this.timeoutMs) ? this.timeoutMs : 0 });
    const element = await abortable(
      finding.catch(async (cause) => {
        const count = await locator.count().catch(() => 0);
        if (count > 1) throw new TabwrightError('ambiguous', `${count} elements match ${locator}. Narrow it to one.`);
        throw new TabwrightError('not_found', `Nothing on the page matches ${locator} (${causeOf(cause)}).`);
      }),
      this.signal,
    );
    await element.evaluate((node, name) => node.toggleAttribute(name, true), attribute);
    this.#unmarks.push(() =>
      element.evaluate((node, name) => node.removeAttribute(name), attribute).finally(() => element.dispose()),
    );
    return { selector: `[${attribute}]` };
  }

  /** A page that has gone has no marks, and one with an open dialog loses them when it is answered. */
  async unmark(): Promise<void> {
    const unmarking = this.#unmarks.splice(0).map((unmark) => unmark().catch(ignore));
    if (unmarking.length) await within(UNMARK_PATIENCE_MS, Promise.all(unmarking));
  }
}
