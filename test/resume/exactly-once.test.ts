import { memoryStore } from 'tabwright';
import { expect, it } from 'vitest';
import { serve } from '../support/server.ts';
import { agentThat, NAME } from './shop.ts';
import { killAndResume, WAYS } from './ways-of-sending.ts';

const ASK = { command: 'ask_user', question: 'Go on?' };
const click = (target: string) => ({ command: 'click', target });

it.each(Object.entries(WAYS))('does not send again by %s, when killed as it is sent or after', (_, html) =>
  killAndResume(html, (points) => {
    const [first, ...later] = points.filter(({ sent }) => sent);
    // The last two writes end the run.
    return [first, later.at(-2)].flatMap((point) => point ?? []);
  }),
);

it('restores a page without what it posts as it loads, or what its fields save by themselves', async () => {
  const store = memoryStore();
  const { url, requests } = await serve({
    '/': `<script>fetch('/visit', { method: 'POST' }); navigator.sendBeacon('/visit')</script>
      <label>Name <input></label>
      <label>Note <input onchange="fetch('/save', { method: 'POST' })" oninput="this.onchange()"></label>`,
    '*': 'Done',
  });
  const posts = () => requests.filter(({ method }) => method === 'POST').length;
  const first = await agentThat([[NAME, { command: 'type', target: 'Note', text: 'x' }, ASK]], { store });
  await first.run('Fill in', { url, id: 'a' });
  await first.close();
  const before = posts();

  const reload = { command: 'navigate', url };
  const second = await agentThat([reload, reload], { store });
  const run = await second.resume('a', 'Yes');
  expect(second.contexts[0]?.observation.elements.map(({ value }) => value || '')).toEqual(['Ada', '']);
  expect(second.contexts[0]?.notices?.join()).toContain('held back');
  expect(run.pending).toMatchObject({ kind: 'approval', action: reload });
  expect(posts()).toBe(before);
});

it('does not open the address that a GET form was sent to, but repeats a search and follows a link again', async () => {
  const store = memoryStore();
  const { url, requests } = await serve({
    '*': `<a href="/help">Help</a><form action="/find" role="search"><label>Words <input name="q"></label></form>
      <form action="/join"><label>Name <input name="n"></label><button>Join</button></form>`,
  });
  const search = { command: 'type', target: 'Words', text: 'club', submit: true };
  const first = await agentThat([search, click('Help'), ASK, [NAME, click('Join')], ASK], { store });
  expect(await first.run('Join', { url, id: 'a' })).toMatchObject({ status: 'paused', submitted: 'no' });
  expect(await first.resume('a', 'Yes')).toMatchObject({ status: 'paused', submitted: 'unknown' });
  await first.close();

  const second = await agentThat([{ command: 'navigate', url: '/join?n=Ada' }, search, click('Help')], { store });
  const { steps } = await second.resume('a', 'Yes');
  expect(second.contexts[0]?.observation.url).toBe(`${url}/help`);
  expect(steps.slice(-4, -1).map(({ results }) => results[0]?.ok)).toEqual([false, true, true]);
  expect(requests.filter(({ url }) => url.startsWith('/join'))).toHaveLength(1);
});

it("counts what a page queues and sends by its own timer, but not the timer's other posts", async () => {
  const { url, requests } = await serve({
    '*': `<p contenteditable id=n role=textbox aria-label=Name>Name</p><button onclick="queue = n.innerText">Save</button>
      <script>let queue; flush = (name) => fetch('/sync', { method: 'POST', body: JSON.stringify({ name }) })</script>`,
  });
  const store = memoryStore();
  const save = [{ ...NAME, text: 'Ada "A" King' }, click('Save')];
  const flush = (code: string) => async () => {
    await first.page.evaluate(`flush(${code}).then(() => 1)`);
    return ASK;
  };
  const first = await agentThat([save, flush("'ping'"), save, flush('queue')], { store });
  expect((await first.run('Save', { url, id: 'other' })).submitted).toBe('no');
  expect((await first.run('Save', { url, id: 'a' })).submitted).toBe('unknown');
  await first.close();

  const { steps } = await (await agentThat([save], { store })).resume('a', 'Yes');
  expect(steps.at(-2)?.results.at(-1)?.message).toContain('may have been sent earlier');
  expect(requests.filter(({ body }) => body.includes('King'))).toHaveLength(1);
});

it('takes a timer that has gone with its page to have sent nothing', async () => {
  const { url } = await serve({
    '*': '<button onclick="setTimeout(() => {}, 20000)">Hint</button><a href="/next">Next</a>',
  });
  const agent = await agentThat([
    click('Hint'),
    { command: 'finish', status: 'failed' },
    [click('Hint'), click('Next')],
  ]);
  expect((await agent.run('Leave it going', { url })).submitted).toBe('unknown');
  expect((await agent.run('Go on', { url })).submitted).toBe('no');
});
