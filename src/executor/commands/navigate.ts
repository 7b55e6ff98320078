import type { ArgsOf } from '../../actions/commands.ts';
import { SendingPages } from '../../browser/sends.ts';
import type { Tab } from '../../browser/tab.ts';
import { causeOf, isKind, TabwrightError } from '../../core/errors.ts';
import { clip, fold, quote } from '../../core/text.ts';
import { describeTabs, listTabs } from '../../perception/header.ts';
import { checkAddress } from '../../safety/policy.ts';
import type { Handler, Operation } from '../operation.ts';

const ADVICE: Array<[RegExp, string]> = [
  [/NAME_NOT_RESOLVED/, 'Check the spelling of the host name, and the network.'],
  [/CONNECTION_REFUSED/, 'Nothing is listening there; check the port, and that the server is running.'],
  [/UNSAFE_PORT/, 'Browsers refuse this port; serve the site on another.'],
  [/CERT|SSL/, 'Its certificate is not trusted; check whether the address should be http.'],
  [/./, 'Check the address, and that the server can be reached from here.'],
];

/** Reads an address as people write one: relative, or without its scheme. */
export function addressOf(text: string, base: string): URL {
  const isLocal = /^(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i.test(text) && !text.startsWith('.');
  const isHost = /^[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)/.test(text) && !/^[\w-]+\.(html?|php|aspx?|pdf)\b/.test(text);
  const absolute = isLocal ? `http://${text}` : isHost ? `https://${text}` : text;
  // A tab that has yet to load anything has no address.
  const from = base || 'about:blank';
  if (/^[^/?#:]*\s/.test(text) || !URL.canParse(absolute, from))
    throw new TabwrightError('invalid', `${quote(text)} is not an address; write one such as https://example.com.`);
  return new URL(absolute, from);
}

/** Waits for a navigation to commit, and then for what the new page sets off. */
async function travel(operation: Operation, where: string, go: () => Promise<unknown>): Promise<void> {
  const { tab } = operation;
  const { activity } = await operation.begin({ frame: null });
  await tab.guard(tab.cdp());
  activity.expect('travel', Number.POSITIVE_INFINITY);
  try {
    await tab.guard(go(), Number.POSITIVE_INFINITY);
  } catch (error) {
    const cause = causeOf(error);
    const code = /net::\w+/.exec(cause)?.[0];
    if (code && code !== 'net::ERR_ABORTED' && code !== 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') {
      activity.finish('travel');
      operation.details.networkError = code;
      // The browser's error page would otherwise cut the next navigation short.
      if (!activity.navigated) activity.expect(`frame ${tab.traffic.mainFrameId}`, 1_000);
      await operation.settle(0);
      throw new TabwrightError(
        'navigation',
        `${where} could not be opened (${code}). ${ADVICE.find(([pattern]) => pattern.test(code))?.[1]}`,
      );
    }
    if (!code && !isKind(error, 'dialog') && !/Download is starting|interrupted by another navigation/.test(cause))
      throw error;
  }
  activity.finish('travel');
  await operation.settle();
}

const UNTIL_COMMIT = { waitUntil: 'commit', timeout: 0 } as const;

export const navigate: Handler<ArgsOf<'navigate'>> = {
  async run({ url: text }, operation) {
    const { page } = operation.tab;
    const url = addressOf(text.trim(), page.url());
    checkAddress(url);
    operation.details.requestedUrl = operation.session.redactor.clean(url.href);
    const where = clip(operation.details.requestedUrl, 200);
    await travel(operation, where, () => page.goto(url.href, UNTIL_COMMIT));
    const arrived = operation.navigated || page.url() === url.href;
    return { message: `${arrived ? 'Opened' : 'Requested'} ${where}.`, changed: operation.navigated };
  },
};

/** The page that is `offset` steps away in the tab's history. */
export async function historyEntry(tab: Tab, offset: number): Promise<{ url: string; isForm: boolean } | undefined> {
  const { currentIndex, entries } = await tab.guard((await tab.cdp()).send('Page.getNavigationHistory'));
  const entry = entries[currentIndex + offset];
  return entry && entry.url !== 'about:blank'
    ? { url: entry.url, isForm: entry.transitionType === 'form_submit' }
    : undefined;
}

function throughHistory(way: 'back' | 'forward'): Handler<object> {
  const isBack = way === 'back';
  return {
    async run(_, operation) {
      const { tab } = operation;
      const entry = await historyEntry(tab, isBack ? -1 : 1);
      if (!entry) throw new TabwrightError('navigation', `This tab has no ${isBack ? 'earlier' : 'later'} page.`);
      checkAddress(new URL(entry.url));
      if (!isBack && sendsWhenOpened(tab, entry.url)) throw wouldSendAgain('The next page');
      await travel(operation, `The ${isBack ? 'previous' : 'next'} page`, () =>
        tab.page[isBack ? 'goBack' : 'goForward'](UNTIL_COMMIT),
      );
      return { message: `${tab.dialog ? 'Asked to go' : 'Went'} ${way}.` };
    },
  };
}

export const back = throughHistory('back');
export const forward = throughHistory('forward');

export const reload: Handler<ArgsOf<'reload'>> = {
  async run(_, operation) {
    const { tab } = operation;
    const entry = await historyEntry(tab, 0);
    if (!entry) throw new TabwrightError('navigation', 'This tab has no page to reload.');
    checkAddress(new URL(entry.url));
    // A browser that is driven posts a form again without asking. Of a borrowed page, only the history can tell.
    if ((tab.traffic.wasPosted ?? entry.isForm) || sendsWhenOpened(tab, entry.url)) throw wouldSendAgain('This page');
    await travel(operation, 'The page', () => tab.page.reload(UNTIL_COMMIT));
    return { message: tab.dialog ? 'Asked to reload.' : 'Reloaded the page.' };
  },
};

function sendsWhenOpened({ page }: Tab, url: string): boolean {
  return SendingPages.of(page.context()).safeUrl(url) !== url;
}

function wouldSendAgain(which: string): TabwrightError {
  return new TabwrightError(
    'invalid',
    `${which} is the answer to something that was sent, and loading it would send that again. Use a link or navigate.`,
  );
}

async function findTab(
  { session, tab: active, details }: Operation,
  wanted: string,
): Promise<{ tab: Tab; name: string }> {
  const tabs = await listTabs(session, active);
  const tests = [
    (id: string) => id === wanted || id === `t${wanted}`,
    (_: string, title: string) => fold(title) === fold(wanted),
    (_: string, title: string, url: string) => fold(title).includes(fold(wanted)) || url.includes(wanted),
  ];
  const matches =
    tests.map((test) => tabs.filter(({ id, title, url }) => test(id, title, url))).find((some) => some.length) ?? [];
  const tab = session.tabs.find(({ id }) => id === matches[0]?.id);
  if (!tab)
    throw new TabwrightError('not_found', `There is no tab ${quote(wanted)}. The tabs are ${describeTabs(tabs)}.`);
  if (matches.length > 1)
    throw new TabwrightError(
      'ambiguous',
      `Several tabs match ${quote(wanted)}: ${describeTabs(matches)}. Use the id of one.`,
    );
  details.tab = tab.id;
  return { tab, name: `${tab.id} ${quote(matches[0]?.title ?? '')}` };
}

export const switchTab: Handler<ArgsOf<'switch_tab'>> = {
  async run(args, operation) {
    const { tab, name } = await findTab(operation, args.tab);
    await operation.session.activate(tab);
    return { message: tab === operation.tab ? `Already in tab ${name}.` : `Switched to tab ${name}.` };
  },
};

export const closeTab: Handler<ArgsOf<'close_tab'>> = {
  async run(args, operation) {
    const { session } = operation;
    const { tab, name } = await findTab(operation, args.tab ?? operation.tab.id);
    if (session.isBorrowed(tab))
      throw new TabwrightError('policy', `Tab ${name} belongs to the caller, and stays open.`);
    if (session.tabs.length === 1) throw new TabwrightError('invalid', 'The only tab cannot be closed.');
    await tab.page.close();
    return { message: `Closed tab ${name}; ${(await session.tab()).id} is active.`, changed: true };
  },
};

export const dialog: Handler<ArgsOf<'dialog'>> = {
  async run({ accept, text }, operation) {
    const { tab } = operation;
    const type = tab.dialog?.type();
    if (!type)
      throw new TabwrightError(
        'not_found',
        'No alert, confirm or prompt is open. For a dialog within the page, click one of its buttons.',
      );
    const { activity } = await operation.begin({ frame: null });
    if (type === 'beforeunload' && accept) activity.expect(`frame ${tab.traffic.mainFrameId}`, 2_000);
    operation.input.landed = true;
    await tab.answerDialog(accept, text);
    await operation.settle();
    return { message: `${accept ? 'Accepted' : 'Dismissed'} the ${type} dialog.`, changed: true };
  },
};
