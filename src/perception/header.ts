// What an observation says besides the page's content: the tabs, an open dialog, recent downloads and its tools.
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { DialogInfo, DownloadInfo, PageTool, TabInfo } from '../core/observation.ts';
import { mapStrings } from '../core/placeholders.ts';
import { clip, quote, squash } from '../core/text.ts';

const RECENT_DOWNLOADS = 3;
const MOST_TOOLS = 30;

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

/** Tabs that have one title are told apart by their addresses. */
export function describeTabs(tabs: TabInfo[]): string {
  const describe = ({ id, title, url, active }: TabInfo): string => {
    const name = quote(title || url, 60);
    const namesakes = tabs.filter((other) => quote(other.title || other.url, 60) === name && other.url !== url);
    return `${id} ${name}${namesakes.length ? ` at ${whereItDiffers(url, namesakes)}` : ''}${active ? ' (active)' : ''}`;
  };
  return tabs.map(describe).join(', ');
}

/** An address from the last slash before it parts from the others. */
function whereItDiffers(url: string, others: TabInfo[]): string {
  let shared = 0;
  while (shared < url.length && others.every((other) => other.url[shared] === url[shared])) shared++;
  const from = Math.max(url.lastIndexOf('/', shared - 1), shared - 30, 0);
  return clip(url.slice(from), 80);
}

export function recentDownloads({ downloads, redactor: { clean } }: Session): DownloadInfo[] {
  return downloads.transfers.slice(-RECENT_DOWNLOADS).map(({ filename, saved, problem }) => ({
    filename: clean(filename),
    saved: saved !== undefined,
    ...(problem && { problem: clean(problem) }),
  }));
}

/** Tools are described for as long as `characters` last, and from there on only named. */
export function listTools({ redactor: { clean } }: Session, tab: Tab, characters: number): PageTool[] {
  let room = characters;
  return tab.tools.list.slice(0, MOST_TOOLS).map((tool) => {
    const name = clip(clean(tool.name), 128);
    const description = clip(squash(clean(tool.description)), 300);
    const input = tool.inputSchema && clip(JSON.stringify(mapStrings(tool.inputSchema, clean)), 1_000);
    room -= name.length + description.length + (input?.length ?? 0);
    return room < 0 ? { name, description: '' } : { name, description, ...(input && { input }) };
  });
}

export function describeTool({ name, description, input }: PageTool): string {
  const about = description && `: ${quote(description, 300)}`;
  return `Page tool ${quote(name, 128)}${about}${input ? `, input ${input}` : ''}`;
}
