// Adds to a run what an exported test needs and only the live page can tell: which locators work, and what was caused.
import type { ActionResult } from '../core/action.ts';
import { abortable, ignore, within } from '../core/deadline.ts';
import type { CheckedLocator } from '../core/locator.ts';
import type { PageElement } from '../core/observation.ts';
import type { Planner } from '../core/planner.ts';
import type { Executor, Middleware } from '../executor/executor.ts';
import { findLocator } from '../export/find-locator.ts';
import { IncidentalText } from '../export/incidental-text.ts';
import { signatureOf } from '../perception/element-identity.ts';

const PATIENCE_MS = 2_000;

/** Returns `planner`, with a look at the page on either side of each decision. */
export function gatherExportEvidence(executor: Executor, planner: Planner): Planner {
  executor.use((action, next, options) =>
    options.runId && action.target ? withLocators(executor, action, next, options) : next(),
  );
  let text = new IncidentalText(executor.session);
  return {
    async decide(context) {
      const { observation, history } = context;
      if (!history?.length) text = new IncidentalText(executor.session);
      const [incidental, decision] = await Promise.all([text.in(observation), planner.decide(context)]);
      if (incidental) observation.incidental = incidental;
      if (decision?.actions?.[0]?.command !== 'finish') await text.beforeActing(observation);
      return decision;
    },
    conclude: async (run) => planner.conclude?.(run),
  };
}

/** The action finds its target again afterwards, so the time that this takes cannot make it miss. */
async function withLocators(
  executor: Executor,
  ...[action, next, { variables, signal }]: Parameters<Middleware>
): Promise<ActionResult> {
  const checking = executor.findTargets(action, variables).then(({ tab, found }) =>
    Promise.all(
      [...found.values()].map(async (located) => ({
        signature: signatureOf(located.element),
        locator: await tab.guard(findLocator(tab.page, located)),
      })),
    ),
  );
  // What is wrong with the target is for the action to say.
  const [first, second] = (await abortable(within(PATIENCE_MS, checking), signal).catch(ignore)) ?? [];
  const result = await next();
  // A person, or other middleware, may have aimed it elsewhere.
  const locatorOf = (acted: PageElement | undefined, checked: typeof first): CheckedLocator | undefined =>
    acted && !result.edited && signatureOf(acted) === checked?.signature ? checked.locator : undefined;
  const [element, to] = [locatorOf(result.element, first), locatorOf(result.to, second)];
  return element || to ? { ...result, locators: { ...(element && { element }), ...(to && { to }) } } : result;
}
