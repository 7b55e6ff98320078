import type { EventEmitter } from 'node:events';
import type { Page } from 'playwright-core';
import { Executor, Perception, Session } from 'tabwright';
import { expect, it } from 'vitest';
import { newPage, open } from '../support/browser.ts';
import { serve } from '../support/server.ts';

function listenersOn(page: Page) {
  const events = 'dialog popup download close crash framenavigated filechooser page request response'.split(' ');
  const emitters = [page, page.context()] as unknown as EventEmitter[];
  return emitters.flatMap((emitter) => events.map((event) => `${event} ${emitter.listenerCount(event)}`));
}

it('shares one session between the parts on a page, until the last has closed', async () => {
  const { page, perception, executor, perform } = await open({
    '/': '<a href="/next" target="_blank">Next</a>',
    '/next': '<title>Second</title>',
  });
  const { elements } = await perception.observe();
  await perform({ command: 'click', target: elements[0].id });
  await executor.close();
  expect((await perception.observe()).title).toBe('Second');

  const session = Session.attach(page);
  await perception.close();
  expect(session.page).not.toBe(page);
  await session.close();
  expect(page.context().pages()).toEqual([page]);
  await using fresh = Session.attach(page);
  expect(fresh).not.toBe(session);
});

it('leaves listeners, timers, globals and the document as it found them', async () => {
  const site = await serve({
    '/': `<input aria-label="Name"><button onclick="setTimeout(() => confirm('Sure?'), 10)">Save</button>`,
  });
  const page = await newPage();
  await page.goto(site.url);
  const state = async () => ({
    listeners: listenersOn(page),
    page: await page.evaluate(`({
      globals: Object.getOwnPropertyNames(window),
      timers: [setTimeout, clearTimeout, setInterval, clearInterval, requestAnimationFrame, cancelAnimationFrame, fetch].map(String),
      html: document.documentElement.outerHTML,
    })`),
  });
  const before = await state();

  const [perception, executor] = [new Perception(page), new Executor(page)];
  await perception.observe();
  await executor.execute({ command: 'type', target: 'Name', text: 'Ann' });
  // An unanswered dialog stops an action while the page's timers are still wrapped.
  expect((await executor.execute({ command: 'click', target: 'Save' })).message).toContain('Sure?');
  await Promise.all([perception.close(), executor.close()]);
  expect(await state()).toEqual(before);
});

it("lets dialogs raised by the caller's own calls behave as in plain Playwright", async () => {
  const { page, see } = await open('<p>Form</p>');
  expect(await page.evaluate('confirm("Sure?")')).toBe(false);
  page.once('dialog', (dialog) => dialog.accept('Ann'));
  expect(await page.evaluate('prompt("Name?")')).toBe('Ann');
  page.context().once('dialog', (dialog) => dialog.accept());
  expect(await page.evaluate('confirm("Sure?")')).toBe(true);
  expect(await see()).not.toContain('dialog');
});

it.each([{}, { policy: { allowedOrigins: ['127.0.0.1'] } }])(
  "keeps the caller's routes working (%j)",
  async (options) => {
    const { page, perform, perception, executor } = await open(
      {
        '/': `<button onclick="fetch('/price').then((r) => r.text()).then((t) => out.append(t))">Ask</button><p id=out>`,
        '/price': 'real ',
      },
      options,
    );
    await page.route('**/price', (route) => route.fulfill({ body: 'mock;' }));
    await perform({ command: 'click', target: 'Ask' });
    await Promise.all([perception.close(), executor.close()]);
    await page.click('button');
    await expect.poll(() => page.innerText('#out')).toBe('mock;mock;');
  },
);

it("leaves the caller's other tabs, and those that they open, alone", async () => {
  const { site, page, perception, executor } = await open('<p>Home</p>');
  const other = await page.context().newPage();
  const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate(`void open('${site.url}')`)]);
  await Promise.all([perception.close(), executor.close()]);
  expect([page, other, popup].map((each) => each.isClosed())).toEqual([false, false, false]);
});
