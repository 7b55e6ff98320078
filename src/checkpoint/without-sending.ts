import type { Route } from 'playwright-core';
import { isSameSite, isWrite, pageOf } from '../browser/sends.ts';
import type { Session } from '../browser/session.ts';
import { ignore, within } from '../core/deadline.ts';

/** A change of routes waits for every page of the context, even one that is frozen or shows a dialog. */
const ROUTE_PATIENCE_MS = 10_000;

/** For the planner, when a page that was opened again had requests held back. */
export const HELD_BACK =
  'As the page was opened again it tried to send something, which may have been sent before and was held back. It may show an error for that reason.';

/**
 * Fails every write that the session's pages attempt while `work` runs. `heldBack` says whether any was for a site
 * that is open, as opposed to another's telemetry.
 */
export async function withoutSending<T>(
  session: Session,
  work: () => Promise<T>,
): Promise<{ value: T; heldBack: boolean }> {
  const context = (await session.tab()).page.context();
  // Such as a person's own tabs.
  const bystanders = context.pages().filter((page) => !session.tabs.some((tab) => tab.page === page));
  const failed: string[] = [];
  const failWrite = (route: Route): Promise<void> => {
    const request = route.request();
    const isBystander = bystanders.some((page) => page === pageOf(request));
    if (isBystander || !isWrite(request.method(), request.postData())) return route.fallback().catch(ignore);
    failed.push(request.url());
    // An aborted navigation leaves the page where it was, rather than on an error page.
    return route.abort('aborted').catch(ignore);
  };
  await within(ROUTE_PATIENCE_MS, context.route('**/*', failWrite));
  try {
    const value = await work();
    return { value, heldBack: failed.some((url) => session.tabs.some(({ page }) => isSameSite(url, page.url()))) };
  } finally {
    const isBlocked = session.tabs.some(({ dialog }) => dialog);
    await within(isBlocked ? 0 : ROUTE_PATIENCE_MS, context.unroute('**/*', failWrite).catch(ignore));
  }
}
