// What an action sent, and whether doing it again could repeat a write.
import { isSameSite, type Send, SendingPages, valuesInUrl, withoutFragment } from '../browser/sends.ts';
import type { ActionFacts, SentRequest } from '../core/action.ts';
import { ignore, within } from '../core/deadline.ts';
import { clip } from '../core/text.ts';
import type { Operation } from './operation.ts';

export const MOST_REQUESTS = 10;
const LONGEST_URL = 300;
const MOST_REFUSALS_TOLD = 3;
const PATIENCE_MS = 1_000;

/** The evidence for a result, with sentences about the requests that a server refused. */
export async function sentBy(
  operation: Operation,
): Promise<Pick<ActionFacts, 'submitted' | 'requests'> & { notes: string[] }> {
  const { session, tab, settler, urlBefore } = operation;
  if (!settler) return { notes: [] };
  const { activity } = settler;
  const active = await session.tab().catch(ignore);
  const isOfSite = ({ url }: Send): boolean => [urlBefore, active?.page.url() ?? ''].some((at) => isSameSite(url, at));
  // Nothing was entered, so what the new page tells another site is not the run's doing.
  const onlyOpened = operation.context.traits.effect === 'navigate' || activity.navigationReason === 'anchorClick';
  const sends = [...activity.sends.values()].filter(
    (send) => isOfSite(send) || send.kind !== 'background' || !onlyOpened,
  );

  const byAddress = sends.filter(({ kind }) => kind === 'form' || kind === 'query');
  // Code may do anything, wherever the focus is.
  const isMarkedSearch = activity.form?.isSearch === true && operation.context.traits.effect !== 'code';
  const isSearch = isMarkedSearch || (byAddress.length > 0 && (await answersWithQuery(operation, byAddress)));
  const mayWrite = sends.filter((send) => {
    if (!isSearch) return true;
    if (byAddress.includes(send)) return false;
    if (!isMarkedSearch) return true;
    return send.kind === 'background' ? isOfSite(send) : !send.loads && activity.form?.leavesField;
  });
  if (isSearch) settler.sendsNothingLater();
  // Many servers take a query as well from a GET as from the POST that it was meant for.
  for (const { kind, url, loads } of mayWrite)
    if (loads === 'tab' && (kind !== 'write' || (url.includes('?') && url !== withoutFragment(urlBefore))))
      SendingPages.of(tab.page.context()).add(url, urlBefore);

  const isCertain = mayWrite.some(({ kind }) => kind === 'write');
  const isPossible = mayWrite.length > 0 || (!isSearch && (await settler.sentUnseen()));
  const listed = sends.filter(
    (send) =>
      send.kind !== 'message' && (send.kind !== 'background' || isOfSite(send)) && (send.kind !== 'query' || !isSearch),
  );
  // The status of the tab's own page has been told already.
  const refused = listed.filter((send) => isRefused(send) && (send.loads !== 'tab' || send.status !== activity.status));
  const toRequest = ({ method, url, status }: Send): SentRequest => ({
    method,
    url: clip(session.redactor.clean(url), LONGEST_URL),
    ...(status && { status }),
  });
  return {
    ...(isPossible && { submitted: isCertain ? 'yes' : 'unknown' }),
    ...(listed.length > 0 && { requests: mostTelling(listed).map(toRequest) }),
    notes: refused
      .slice(0, MOST_REFUSALS_TOLD)
      .map(toRequest)
      .map(
        ({ method, url, status }) =>
          `The server answered ${status} to ${method} ${clip(url.replace(/\?.*/s, ''), 120)}.`,
      ),
  };
}

function isRefused({ status = 0 }: Send): boolean {
  return status >= 400;
}

/** In their order. Where there are too many, those that were refused are kept first. */
function mostTelling(sends: Send[]): Send[] {
  const kept = sends.toSorted((a, b) => Number(isRefused(b)) - Number(isRefused(a))).slice(0, MOST_REQUESTS);
  return sends.filter((send) => kept.includes(send));
}

/** A search or a filter that is not marked as one still shows itself: the answer comes with the question in its fields. */
async function answersWithQuery(operation: Operation, sends: Send[]): Promise<boolean> {
  const { session, settler, navigated, newTabs, transfers } = operation;
  // A form that was answered with nothing is still there, with all that it held.
  const isAnswered = navigated || newTabs.length > 0 || transfers.length > 0;
  if (sends.some(({ loads }) => loads === 'frame' || (loads && !isAnswered))) return false;
  const reading = session
    .tab()
    .then((tab) => tab.mainFrame())
    .then((frame) => frame.call('formValues'));
  const shown = (await within(PATIENCE_MS, reading.catch(ignore)))?.fields ?? [];
  const entered = settler?.activity.form?.fields.map(([, value]) => value) ?? [];
  return sends.every(({ kind, url }) => {
    const query = new URL(url).searchParams;
    const hasField =
      kind !== 'form' || shown.some(([name, value]) => query.getAll(name).some((sent) => sent.trim() === value));
    const hasValues = valuesInUrl(url, entered).every((sent) => shown.some(([, value]) => value === sent));
    return hasField && hasValues;
  });
}
