// Which of the requests that an action sent count as refused.
import type { ActionResult, SentRequest } from './action.ts';

/** A request to another site, beside one to the page's own, is taken for analytics. Of tries at one URL, the last counts. */
export function refusedRequests({ requests = [] }: ActionResult, pageUrl: string): SentRequest[] {
  const own = requests.filter(({ url }) => siteOf(url) === siteOf(pageUrl));
  const latest = new Map((own.length ? own : requests).map((request) => [request.url, request]));
  return [...latest.values()].filter(({ status = 0 }) => status >= 400);
}

function siteOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.split('.').slice(-2).join('.') : '';
}
