// How often `confirmWhen: 'risky'` asks about a click that sends nothing, and whether it misses one that does.
import type { Page } from 'playwright-core';
import { Executor, type PageElement, Perception } from 'tabwright';
import { expect, test } from 'vitest';
import { byHand } from './by-hand.ts';
import { signedInToGitea, wikiLogin } from './logins.ts';
import { dokuwiki, gitea } from './servers.ts';

/** Model-labelled: the links on these pages that change something with a GET. */
const CHANGES_BY_GET = /^Log Out$/;
const SENDERS = ['Document', 'XHR', 'Fetch', 'Ping'] as const;
const KINDS = { links: /^link$/, 'tabs and menus': /^(tab|menu|menuitem|combobox)$/, 'buttons and the rest': /./ };

interface Judged {
  element: PageElement;
  risk: string;
  sends: boolean;
}

/** Previews a click on each distinct control of the pages. All but plain links are then clicked, with writes held back. */
async function survey(page: Page, urls: string[]): Promise<Judged[]> {
  const [perception, executor] = [new Perception(page), new Executor(page)];
  let writes = 0;
  // Playwright's own routing turns the cache off, and each load would fetch and compile all the scripts again.
  const cdp = await page.context().newCDPSession(page);
  cdp.on('Fetch.requestPaused', ({ requestId, request }) => {
    const isWrite = request.method !== 'GET';
    if (isWrite) writes++;
    const answered = isWrite
      ? cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
      : cdp.send('Fetch.continueRequest', { requestId });
    // The page may have left meanwhile.
    answered.catch(() => {});
  });
  await cdp.send('Fetch.enable', { patterns: SENDERS.map((resourceType) => ({ resourceType })) });
  const look = () => perception.observe({ maxTokens: Number.POSITIVE_INFINITY });
  const load = async (url: string) => {
    await executor.execute({ command: 'navigate', url });
    // A form that has been changed asks before it is left.
    await executor.execute({ command: 'dialog', accept: true });
    // An empty form would not be sent at all.
    await page.evaluate('for (const form of document.forms) form.noValidate = true');
    return (await look()).elements;
  };
  const nameOf = ({ role, name, href }: PageElement) => `${role} ${name} ${href}`;
  const outline = (elements: PageElement[]) =>
    JSON.stringify(elements.map(({ id, states, value }) => [id, states, value]));

  const judged = new Map<string, Judged>();
  for (const url of urls) {
    const toClick: Judged[] = [];
    let elements = await load(url);
    for (const element of elements) {
      if (judged.has(nameOf(element)) || /^(textbox|searchbox)$/.test(element.role)) continue;
      const { risk, destination } = await executor.preview({ command: 'click', target: element.id });
      const each = { element, risk, sends: CHANGES_BY_GET.test(element.name) };
      judged.set(nameOf(element), each);
      const isPlainLink = element.role === 'link' && risk === 'none' && destination;
      if (!each.sends && !isPlainLink && risk !== 'new-origin') toClick.push(each);
    }
    for (const each of toClick) {
      const target = elements.find((element) => nameOf(element) === nameOf(each.element))?.id;
      writes = 0;
      await executor.execute({ command: 'click', target }, { timeoutMs: 5_000 });
      await executor.execute({ command: 'dialog', accept: true });
      each.sends = writes > 0;
      // Loading takes most of the time, and a page that Escape puts back as it was needs none.
      await page.keyboard.press('Escape');
      for (const other of page.context().pages()) if (other !== page) await other.close();
      if (each.sends || outline((await look()).elements) !== outline(elements)) elements = await load(url);
    }
  }
  return [...judged.values()];
}

function report(application: string, judged: Judged[]): void {
  const within = judged.filter(({ risk }) => risk !== 'new-origin');
  const kindOf = ({ element }: Judged) => Object.entries(KINDS).find(([, roles]) => roles.test(element.role))?.[0];
  const isNeedless = ({ risk, sends }: Judged) => risk !== 'none' && !sends;
  const count = (some: Judged[]) => ({
    controls: some.length,
    sends: some.filter(({ sends }) => sends).length,
    needless: some.filter(isNeedless).length,
  });
  console.log(`${application}, besides ${judged.length - within.length} links to other origins`);
  console.table(
    Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, count(within.filter((each) => kindOf(each) === kind))])),
  );
  console.log(
    within
      .filter(isNeedless)
      .map(({ element, risk }) => `${risk}: ${element.role} ${element.name}`)
      .join('\n'),
  );

  expect(within.filter(({ risk, sends }) => sends && risk === 'none')).toEqual([]);
  const links = count(within.filter((each) => kindOf(each) === 'links'));
  expect(links.needless / links.controls).toBeLessThan(0.1);
}

test('Gitea', async () => {
  const { url, shopUrl } = await gitea();
  const { page } = await signedInToGitea(url);
  report('Gitea', await survey(page, [`${shopUrl}/labels`, `${url}/user/settings`]));
});

test('DokuWiki', async () => {
  const { url } = await dokuwiki();
  const { page, step } = await byHand(`${url}/doku.php?do=login`);
  await step(wikiLogin);
  const views = ['show', 'revisions', 'profile'];
  report(
    'DokuWiki',
    await survey(
      page,
      views.map((view) => `${url}/doku.php?id=prices&do=${view}`),
    ),
  );
});
