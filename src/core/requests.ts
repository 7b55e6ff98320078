// Which of the requests that an action sent count as refused.
import type { ActionResult, SentRequest } from './action.ts';

export function refusedRequests(result: ActionResult, pageUrl: string): SentRequest[] {
  return requestsThatCount(result, pageUrl).filter(({ status = 0 }) => status >= 400);
}

/** A request that failed with no answer, so that nobody knows whether the server has it. */
export function lostRequest(result: ActionResult, pageUrl: string): SentRequest | undefined {
  const failed = result.logs?.flatMap(({ kind, url, status }) => (kind === 'request' && !status && url) || []) ?? [];
  return requestsThatCount(result, pageUrl).find(
    ({ url, status }) => !status && failed.includes(url.replace(/[?#].*/s, '')),
  );
}

/** A request to another site, beside one to the page's own, is taken for analytics. Of tries at one URL, the last counts. */
function requestsThatCount({ requests = [] }: ActionResult, pageUrl: string): SentRequest[] {
  const own = requests.filter(({ url }) => siteOf(url) === siteOf(pageUrl));
  return [...new Map((own.length ? own : requests).map((request) => [request.url, request])).values()];
}

function siteOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.split('.').slice(-2).join('.') : '';
}
