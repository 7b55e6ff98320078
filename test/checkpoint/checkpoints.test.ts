import { Checkpoints, Executor, fileStore, memoryStore } from 'tabwright';
import { describe, expect, it } from 'vitest';
import { agentThat, FINISH, NAME, PAY, shop } from '../resume/shop.ts';
import { folder } from '../store/places.ts';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const PAGE = `<!doctype html><script>window.atLoad = JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie])</script>
  <label>Name <input></label> <label>Size <select><option>S<option>L</select></label> <a href="/second" target="_blank">More</a>
  <form><input name="children"><div id="pane" style="height:100px;overflow:auto"><div style="height:900px"></div></div></form>
  <div style="height:4000px"></div>`;
const mark = (value: string) => `localStorage.l = sessionStorage.s = '${value}'; document.cookie = 'c=${value}'`;
const marked = (value: string) => JSON.stringify([{ l: value }, { s: value }, `c=${value}`]);

async function executorOn(store = memoryStore(), options = {}) {
  const page = await newPage();
  const executor = new Executor(page, options);
  return { page, executor, checkpoints: new Checkpoints(executor, { store }) };
}

describe('a rollback', () => {
  it.each(['the same', 'another'])(
    'puts back tabs, storage, cookies, fields and scrolling in %s browser',
    async (which) => {
      const [{ url, requests }, dir] = await Promise.all([serve({ '*': PAGE }), folder()]);
      const first = await executorOn(fileStore(dir));
      await first.executor.execute({ command: 'navigate', url: `${url}/#top` });
      await first.page.evaluate(mark('then'));
      for (const action of [
        NAME,
        { command: 'select', target: 'Size', value: 'L' },
        { command: 'click', target: 'More' },
      ])
        await first.executor.execute(action);
      await first.page.context().pages()[1]?.evaluate('sessionStorage.s = "second"');
      await first.page.evaluate('scrollTo(0, 700); pane.scrollTop = 300');
      const checkpoint = await first.checkpoints.create('filled');

      await first.executor.execute({ command: 'close_tab' });
      await first.page.evaluate(`${mark('later')}; localStorage.extra = 1; document.cookie = 'extra=1'`);
      await first.executor.execute({ command: 'navigate', url: `${url}/elsewhere` });
      const { page, executor, checkpoints } = which === 'another' ? await executorOn(fileStore(dir)) : first;
      expect(await checkpoints.list()).toEqual([checkpoint]);
      requests.length = 0;
      await checkpoints.rollback(checkpoint.id);

      const pages = page.context().pages();
      expect(pages.map((each) => each.url())).toEqual([`${url}/#top`, `${url}/second`]);
      expect(requests.map((request) => request.url)).toEqual(['/', '/second']);
      expect(await page.evaluate('[atLoad, scrollY, pane.scrollTop]')).toEqual([marked('then'), 700, 300]);
      expect([await page.getByLabel('Name').inputValue(), await page.getByLabel('Size').inputValue()]).toEqual([
        'Ada',
        'L',
      ]);
      expect(await pages[1]?.evaluate('sessionStorage.s')).toBe('second');
      await executor.execute({ ...NAME, text: 'Active' });
      expect(await pages[1]?.getByLabel('Name').inputValue()).toBe('Active');
    },
  );

  it('covers a site that has been left, and does not touch one that was never open', async () => {
    const { url, otherUrl } = await serve({
      '*': `${PAGE}<button onclick="${mark('left')}; location = location.href.replace('127.0.0.1', 'localhost')">Go</button>`,
    });
    const { page, executor, checkpoints } = await executorOn();
    const bank = { name: 'bank', url: 'http://bank.example' };
    await page.context().addCookies([{ ...bank, value: 'old' }]);
    await executor.execute({ command: 'navigate', url });
    await executor.execute({ command: 'click', target: 'Go' });
    const checkpoint = await checkpoints.create();
    expect(JSON.stringify(checkpoint)).not.toContain('bank');

    await page.context().addCookies([{ ...bank, value: 'new' }]);
    await page.goto(url);
    await page.evaluate(mark('later'));
    await checkpoints.rollback(checkpoint);
    expect(page.url()).toBe(`${otherUrl}/`);
    await page.goto(url);
    expect(await page.evaluate('atLoad')).toBe(marked('left'));
    expect(await page.context().cookies(bank.url)).toMatchObject([{ value: 'new' }]);
  });

  it('closes later tabs, and gets past a dialog and a page that does not want to be left', async () => {
    const { url } = await serve({
      '*': `${PAGE}<button onclick="onbeforeunload = () => true; alert('Wait')">Hold</button>`,
    });
    const { page, executor, checkpoints } = await executorOn();
    await executor.execute({ command: 'navigate', url });
    const { id } = await checkpoints.create();
    await executor.execute({ command: 'click', target: 'More' });
    await executor.execute({ command: 'switch_tab', tab: 't1' });
    await executor.execute({ command: 'click', target: 'Hold' });
    expect((await checkpoints.create()).url).toBe(`${url}/`);
    await checkpoints.rollback(id);
    expect(page.context().pages()).toEqual([page]);
    expect((await executor.execute(NAME)).ok).toBe(true);
  });

  it('keeps to the policy', async () => {
    const [{ url, otherUrl, requests }, store] = [await serve({ '*': PAGE }), memoryStore()];
    const first = await executorOn(store);
    await first.executor.execute({ command: 'navigate', url: otherUrl });
    const { id } = await first.checkpoints.create();
    const { checkpoints } = await executorOn(store, { policy: { allowedOrigins: [url] } });
    await expect(checkpoints.rollback(id)).rejects.toMatchObject({ kind: 'policy' });
    expect(requests).toHaveLength(1);
  });

  it('says what is wrong with a checkpoint that is missing or newer', async () => {
    const store = memoryStore();
    await store.set('checkpoint/new', { version: 99 });
    const { checkpoints } = await executorOn(store);
    await expect(checkpoints.rollback('none')).rejects.toThrow('There is no checkpoint "none"');
    await expect(checkpoints.rollback('new')).rejects.toThrow('has version 99');
  });
});

describe('in a run', () => {
  const GIFT = { command: 'check', target: 'Gift' };
  const MISSING = { command: 'click', target: 'Coupon' };

  it('one is taken after every step, and the oldest are deleted', async () => {
    const { url } = await shop();
    const agent = await agentThat([NAME, GIFT, PAY], { checkpoints: { everyStep: true, keep: 2 } });
    const steps: number[] = [];
    agent.on('checkpoint', ({ step }) => steps.push(step));
    const { id } = await agent.run('Order', { url });
    await agent.checkpoints.create('mine');
    expect(steps).toEqual([0, 1, 2, 3, 4]);
    expect(await agent.checkpoints.list(id)).toMatchObject([
      { history: { length: 2 } },
      { history: { length: 3 } },
      { label: 'mine' },
    ]);
    expect(await agent.checkpoints.list('another')).toEqual([]);
  });

  it('a run goes on from one with the history that it had then, and still knows what it sent', async () => {
    const [{ url, orders }, store] = [await shop(), memoryStore()];
    await (await agentThat([NAME, PAY], { store, checkpoints: { everyStep: true } })).run('Order', { url, id: 'a' });
    const later = await agentThat([PAY], { store });
    const from = (await later.checkpoints.list('a'))[1]?.id;
    const run = await later.resume('a', undefined, { from });
    expect(later.contexts[0]?.history).toMatchObject([{ decision: { actions: [NAME] } }]);
    expect(later.contexts[0]?.observation.text).toContain('Ada');
    expect([run.submitted, orders.length]).toEqual(['yes', 1]);
  });

  it('a failed step is rolled back, and the planner is told', async () => {
    const { url, orders } = await shop();
    const turns = [NAME, [{ ...NAME, text: 'Wrong' }, GIFT, MISSING], MISSING, PAY, FINISH];
    const run = await (await agentThat(turns, { checkpoints: { rollbackOnFailure: true } })).run('Order', { url });
    expect(run.steps.map(({ rolledBack }) => rolledBack ?? false)).toEqual([false, true, false, false, false]);
    expect(run.steps[1]?.results[2]?.message).toContain('what a server has done is not undone');
    expect(orders).toEqual([{ csrf: expect.any(String), account: 'shop', name: 'Ada', pin: '' }]);
  });

  it('what a step sent before it was rolled back is not sent again', async () => {
    const { url, requests } = await shop({
      '/tips': `<button onclick="fetch('/tip', { method: 'POST' })">Pay</button>`,
      '/tip': '',
    });
    const agent = await agentThat([[PAY, MISSING], PAY], { checkpoints: { rollbackOnFailure: true } });
    expect((await agent.run('Tip', { url: `${url}/tips` })).submitted).toBe('yes');
    expect(requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
  });
});
