// Puts into words what else happened while an action ran.
import type { ActionResult } from '../core/action.ts';
import { clip, quote } from '../core/text.ts';
import { describeDialog, dialogOf } from '../perception/header.ts';
import { describeTransfer } from '../session/downloads.ts';
import type { Operation } from './operation.ts';

export type Aftermath = Pick<ActionResult, 'navigated' | 'submitted' | 'downloads'> & { notes: string[] };

export async function aftermathOf(operation: Operation, said: string): Promise<Aftermath> {
  const { session, tab, watch, newTabs, transfers, navigated } = operation;
  const { clean } = session.redactor;
  const wake = watch?.wake;
  const active = await session.tab().catch(() => undefined);
  const dialog = wake && active && dialogOf(session, active);
  const url = clip(clean(tab.page.url()), 200);
  const opened = await Promise.all(
    newTabs.map(
      async (each) =>
        `Tab ${each.id} ${quote(clean((await each.title()) || each.page.url()))} opened${each === active ? ' and is now active' : ''}.`,
    ),
  );
  const notes = [
    wake?.loadError && `The page could not be loaded (${wake.loadError}).`,
    wake &&
      navigated &&
      !wake.loadError &&
      !tab.closed &&
      !said.includes(url) &&
      (wake.status || tab.page.url() !== operation.urlBefore) &&
      `Now at ${url}.`,
    (wake?.status ?? 0) >= 400 && `The server answered ${wake?.status}.`,
    ...opened,
    wake && tab.closed && `The tab closed${active ? `; ${active.id} is now active` : ''}.`,
    ...transfers.map((transfer) => clean(describeTransfer(transfer))),
    wake?.openedFileChooser && 'It opens a file chooser; use the upload command on it.',
    wake?.overdue && 'A request is still waiting for its answer.',
    dialog && describeDialog(dialog),
  ];
  const downloads = transfers.flatMap(({ saved }) => saved ?? []);
  return {
    notes: notes.filter((note) => typeof note === 'string' && note !== ''),
    ...((navigated || dialog || active !== tab) && { navigated: true }),
    ...(wake?.submitted && { submitted: 'yes' }),
    ...(downloads.length > 0 && { downloads }),
  } as Aftermath;
}
