// Puts into words what else happened while an action ran.

import { describeTransfer } from '../browser/downloads.ts';
import type { ActionResult } from '../core/action.ts';
import { clip, quote } from '../core/text.ts';
import { describeDialog, dialogOf } from '../perception/header.ts';
import type { BlockedRequest } from '../safety/interceptor.ts';
import type { Operation } from './operation.ts';

export type Aftermath = Pick<ActionResult, 'navigated' | 'submitted' | 'downloads'> & { notes: string[] };

export async function aftermathOf(operation: Operation, said: string): Promise<Aftermath> {
  const { session, tab, settler, newTabs, transfers, navigated } = operation;
  const { clean } = session.redactor;
  const activity = settler?.activity;
  const active = await session.tab().catch(() => undefined);
  const dialog = activity && active && dialogOf(session, active);
  const url = clip(clean(tab.page.url()), 200);
  const opened = await Promise.all(
    newTabs.map(
      async (each) =>
        `Tab ${each.id} ${quote(clean((await each.title()) || each.page.url()))} opened${each === active ? ' and is now active' : ''}.`,
    ),
  );
  const notes = [
    activity?.loadError && `The page could not be loaded (${activity.loadError}).`,
    activity &&
      navigated &&
      !activity.loadError &&
      !tab.closed &&
      !said.includes(url) &&
      (activity.status || tab.page.url() !== operation.urlBefore) &&
      `Now at ${url}.`,
    (activity?.status ?? 0) >= 400 && `The server answered ${activity?.status}.`,
    ...opened,
    activity && tab.closed && `The tab closed${active ? `; ${active.id} is now active` : ''}.`,
    ...transfers.map((transfer) => clean(describeTransfer(transfer))),
    activity?.openedFileChooser && 'It opens a file chooser; use the upload command on it.',
    activity?.overdue && 'A request is still waiting for its answer.',
    dialog && describeDialog(dialog),
  ];
  const downloads = transfers.flatMap(({ saved }) => saved ?? []);
  return {
    notes: notes.filter((note) => typeof note === 'string' && note !== ''),
    ...((navigated || dialog || active !== tab) && { navigated: true }),
    // What a tab sent as it closed may never have been reported.
    ...(tab.closed && operation.input.landed && { submitted: 'unknown' }),
    ...(activity?.submitted && { submitted: 'yes' }),
    ...(downloads.length > 0 && { downloads }),
  } as Aftermath;
}

const MOST_REFUSALS = 3;

/** Tells of the requests that the policy has stopped. An action that would have opened a forbidden page has failed. */
export function withRefusals(result: ActionResult, earlier: BlockedRequest[], caused: BlockedRequest[]): ActionResult {
  const opening = caused.find(({ opens }) => opens);
  const reasons = new Set([...earlier, ...caused].map(({ reason }) => reason));
  const untold = [...reasons].filter((reason) => reason !== opening?.reason && !result.message.includes(reason));
  const fails = opening && result.ok;
  const message = [
    result.message,
    opening && !result.message.includes(opening.reason) && `${clip(opening.url, 200)} was blocked: ${opening.reason}.`,
    untold.length > 0 && `Requests were blocked: ${untold.slice(0, MOST_REFUSALS).join('; ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
  const kind = fails ? 'policy' : result.error?.kind;
  return { ...result, message, ...(kind && { ok: false, error: { kind, message } }) };
}
