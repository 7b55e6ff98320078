// The lines above the page's content: where this is, what else is open, and what has changed.

import { describeTransfer } from '../browser/downloads.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { Change, DialogInfo, TabInfo } from '../core/observation.ts';
import { clip, quote, squash } from '../core/text.ts';
import { nameCover } from './element-identity.ts';
import type { Snapshot } from './snapshot.ts';
import { describeRoom, plain } from './tags.ts';

const RECENT_DOWNLOADS = 3;

export function listTabs(session: Session, active: Tab): Promise<TabInfo[]> {
  const { clean } = session.redactor;
  return Promise.all(
    session.tabs.map(async (tab) => ({
      id: tab.id,
      title: clean(await tab.title()),
      url: clean(tab.page.url()),
      active: tab === active,
    })),
  );
}

export function dialogOf(session: Session, { dialog }: Tab): DialogInfo | undefined {
  if (!dialog) return undefined;
  const { clean } = session.redactor;
  const message =
    dialog.type() === 'beforeunload' ? 'Leave this page? Changes may not be saved.' : clean(dialog.message());
  return { type: dialog.type(), message, ...(dialog.defaultValue() && { defaultValue: clean(dialog.defaultValue()) }) };
}

export function describeDialog({ type, message, defaultValue }: DialogInfo): string {
  const suggested = defaultValue ? ` (suggested: ${quote(defaultValue)})` : '';
  return `A ${type} dialog is open: ${quote(message, 600)}${suggested}. Answer it with the dialog command.`.replace(
    /^A a/,
    'An a',
  );
}

export function describeTabs(tabs: TabInfo[]): string {
  return tabs
    .map(({ id, title, url, active }) => `${id} ${quote(title || url, 60)}${active ? ' (active)' : ''}`)
    .join(', ');
}

export function headerOf(
  session: Session,
  page: { url: string; title: string },
  tabs: TabInfo[],
  snapshot?: Snapshot,
): string[] {
  const room = snapshot && describeRoom(snapshot.scroll);
  const transfers = session.downloads.transfers.slice(-RECENT_DOWNLOADS);
  const lines = [
    page.title && `Title: ${clip(squash(page.title), 120)}`,
    `URL: ${clip(page.url, 200)}`,
    tabs.length > 1 && `Tabs: ${describeTabs(tabs)}`,
    transfers.length > 0 && session.redactor.clean(transfers.map(describeTransfer).join(' ')),
    room && `Scrolls: ${room}`,
    snapshot?.overlay && `The page is covered by ${nameCover(snapshot.overlay)}.`,
  ];
  return lines.flatMap((line) => (line ? [plain(line)] : []));
}

export function describeChange({ kind, added, gone }: Change): string {
  if (kind !== 'content') return `Changed: ${{ navigated: 'navigated', pixels: 'pixels only', none: 'nothing' }[kind]}`;
  const counts = [added.length && `${added.length} new`, gone.length && `${gone.length} gone`].filter(Boolean);
  return `Changed: ${counts.join(', ') || 'text or values'}`;
}
