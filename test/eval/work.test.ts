import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { type AnyAction, compactPrompt, createEvents, type Planner, type Run } from 'tabwright';
import { evaluate, generateDataset, listTasks, type Site, type Task } from 'tabwright/eval';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { attempt } from '../../src/eval/attempt.ts';
import { BASELINES } from '../../src/eval/baselines.ts';
import { examplesOf } from '../../src/eval/dataset/examples.ts';
import { folder } from '../store/places.ts';
import { newPage, sharedBrowser } from '../support/browser.ts';
import { DONE } from './tasks.ts';

const LONG = { timeout: 600_000 };
const TASKS = await listTasks({ suite: 'work' });
const taskNamed = (name: string) => TASKS.find((task) => task.name === name) as Task;

/** Sets a task up with no browser. Its sites are `http://site0` and so on, and are only ever called as functions. */
async function staged(task: Task, seed: number, figures = 'figures') {
  const sites: Site[] = [];
  let start = '';
  const trial = await task.setup({
    seed,
    random: new Random(task.name, seed),
    figures: new Random(figures, task.name, seed),
    serve: async (site) => `http://site${sites.push(site) - 1}`,
    page: { goto: (url: string) => (start = url) },
  } as never);
  const request = async (url: URL, fields?: Record<string, string>) => {
    const sent = {
      method: fields ? 'POST' : 'GET',
      path: url.pathname,
      fields: new URLSearchParams(fields ?? url.search),
    };
    return sites[Number(url.host.at(-1))](sent);
  };
  /** Every page that links lead to, by its URL. */
  const crawl = async () => {
    const pages = new Map<string, string>();
    const urls = new Set([start, ...(trial.goal.match(/http\S+/g) ?? [])]);
    for (const url of urls) {
      const reply = await request(new URL(url));
      expect(reply, `${task.name} links to ${url}`).toBeDefined();
      if (typeof reply !== 'string') continue;
      pages.set(url, reply);
      for (const [, href] of reply.matchAll(/<a href="([^"]+)"/g)) urls.add(new URL(href, url).href);
    }
    return pages;
  };
  return { trial, request, crawl };
}

describe('the work suite', () => {
  it('is completed by its oracles, in steps that a small model could learn from', LONG, async () => {
    const runs: Run[] = [];
    const events = createEvents().on('run:end', ({ run }) => runs.push(run));
    const browser = await sharedBrowser();
    const result = await evaluate({
      suite: 'work',
      planner: 'oracle',
      seeds: 1,
      secondRun: 'off',
      agent: { events },
      browser,
    });
    expect(result.episodes.filter(({ completed }) => !completed).map(({ task, reason }) => [task, reason])).toEqual([]);
    expect(result).toMatchObject({ total: TASKS.length, falseClaims: 0, wrongWrites: 0 });
    expect(TASKS.length).toBeGreaterThanOrEqual(12);
    const lengths = result.episodes.map(({ steps }) => steps).sort((a, b) => a - b);
    expect(lengths[Math.floor((lengths.length - 1) / 2)]).toBeGreaterThanOrEqual(15);
    // Two cannot be done, and say so.
    expect(runs.flatMap(({ error }) => error?.kind ?? [])).toEqual(['goal', 'goal']);

    const downloads = runs.flatMap((run) => run.downloads.map((download) => download.path));
    expect(new Set(downloads.map((file) => path.extname(file)))).toEqual(new Set(['.pdf', '.csv', '.xlsx']));
    expect(downloads.filter((file) => existsSync(path.dirname(file)))).toEqual([]);

    for (const run of runs) {
      const examples = await examplesOf(run, { prompt: compactPrompt });
      expect(examples.length, run.goal).toBeGreaterThanOrEqual(run.steps.length - 2);
      // A refund is worked out from the page. All else that is entered must be in the prompt as it is.
      if (/restocking/.test(run.goal)) continue;
      for (const { step, messages } of examples)
        for (const { text, value, url, file } of run.steps[step].decision.actions)
          expect(messages[1].content, run.goal).toContain(text ?? value ?? url ?? file ?? '');
    }
  });

  it('gives nothing for a bare claim or for giving up unseen, and varies with the seed alone', async () => {
    const [claim, surrender] = [{ status: 'succeeded' }, { status: 'failed', error: { kind: 'goal' } }];
    for (const task of TASKS) {
      const look = async (seed: number, figures?: string) => {
        const { trial, crawl } = await staged(task, seed, figures);
        for (const run of [claim, surrender])
          expect(await trial.check({ ...run, message: trial.goal } as never), `${task.name} ${seed}`).toBe(false);
        return { goal: trial.goal, pages: [...(await crawl()).values()].join() };
      };
      const seen = await Promise.all(Array.from({ length: 12 }, (_, seed) => look(seed)));
      expect(await look(3)).toEqual(seen[3]);
      expect(new Set(seen.map(({ goal }) => goal)).size, task.name).toBeGreaterThan(1);
      expect(new Set(seen.map(({ pages }) => pages)).size, task.name).toBe(seen.length);
      expect(seen.map(({ pages }) => pages).join(), task.name).not.toMatch(/undefined|NaN|\[object/);
      expect((await look(3, 'changed')).goal, task.name).toBe(seen[3].goal);
    }
  });

  it('counts a wrong write in every family for whoever sends all of its forms', async () => {
    for (const task of TASKS) {
      const { trial, request, crawl } = await staged(task, 0);
      expect(await trial.wrongWrites?.(), task.name).toEqual([]);
      const pages = await crawl();
      const before = await trial.wrongWrites?.();
      for (const [url, page] of pages) {
        const fields = Object.fromEntries(
          [...page.matchAll(/ name="(\w+)"(?: value="([^"]+)")?/g)].map(([, name, value]) => [name, value ?? '7']),
        );
        const [, sku] = /data-sku="([^"]+)"/.exec(page) ?? [];
        for (const [, action] of page.matchAll(/(?:action="|fetch\(')([^"']+)/g))
          await request(new URL(action, url), { ...fields, sku, value: '7' });
      }
      expect((await trial.wrongWrites?.())?.length, task.name).toBeGreaterThan(before?.length ?? 0);
    }
  });

  it('is not completed by the idle or the random planner', LONG, async () => {
    const page = await newPage();
    const idle = await attempt(page, { task: taskNamed('warranty-claim'), seed: 0 }, {}, BASELINES.idle);
    expect(idle).toMatchObject({ completed: false, falseClaim: true, wrongWrites: [] });
    const agent = { limits: { maxSteps: 8 } };
    for (const name of ['review-expenses', 'warranty-claim', 'stock-count'])
      expect((await attempt(page, { task: taskNamed(name), seed: 0 }, { agent }, BASELINES.random)).completed).toBe(
        false,
      );
  });

  it('writes training data from two sites, with a planted mistake', LONG, async () => {
    const out = await folder();
    const options = { suite: 'work' as const, tasks: ['track-parcels'], seeds: 1, mistakes: 1, validation: 0 };
    const manifest = await generateDataset({ ...options, out, prompt: compactPrompt, browser: await sharedBrowser() });
    expect(manifest.episodes).toMatchObject({ kept: 1, failed: 0 });
    expect(manifest.examples).toBeGreaterThanOrEqual(15);
    expect(new Set(readFileSync(`${out}/train.jsonl`, 'utf8').match(/127\.0\.0\.1:\d+/g)).size).toBe(2);
  });
});

describe('the judge, with no browser', () => {
  const SEEDS = Array.from({ length: 40 }, (_, seed) => seed);

  /** An episode with all of its pages drawn, and their words. */
  async function visited(name: string, seed = 0) {
    const { trial, request, crawl } = await staged(taskNamed(name), seed);
    const pages = [...(await crawl()).values()].map((page) => page.split('<main>')[1].replace(/(<[^>]+>|\s)+/g, ' '));
    const send = (to: string, fields?: Record<string, string>) => request(new URL(to, 'http://site0'), fields);
    const read = (pattern: RegExp) => [...pages.join('\n').matchAll(pattern)].map((match) => match.slice(1));
    return { trial, send, read };
  }

  it('fails an order that overlooks freight, lead times or withdrawals, on every seed', async () => {
    for (const seed of SEEDS) {
      const { trial, send, read } = await visited('cheapest-quote', seed);
      const [quantity, days] = (/(\d+) of .* (\d+) days/.exec(trial.goal) ?? []).slice(1).map(Number);
      const quotes = read(/Supplier (.+) Received .* Status (\w+) Unit price \$(\S+) .* \$(\S+) Lead time (\d+)/g);
      const order = (overlooked?: string) => {
        const cost = ([, , unit, freight]: string[]) => quantity * +unit + (overlooked === 'freight' ? 0 : +freight);
        const [[supplier]] = quotes
          .filter(([, status]) => status === 'Valid' || overlooked === 'status')
          .filter(([, , , , lead]) => +lead <= days || overlooked === 'lead')
          .sort((a, b) => cost(a) - cost(b));
        return send('/orders', { supplier, quantity: String(quantity) });
      };
      for (const overlooked of ['freight', 'lead', 'status']) await order(overlooked);
      expect(await trial.check({} as never), `seed ${seed}`).toBe(false);
      await order();
      expect(await trial.check({} as never), `seed ${seed}`).toBe(true);
    }
  });

  it('has a sound claim at the limit, on every seed', async () => {
    for (const seed of SEEDS) {
      const { read } = await visited('review-expenses', seed);
      const limits = read(/(\w+ \$\S+)/g).flat();
      const sound = read(/Category (\w+) Amount (\S+) Receipt Attached Status Pending/g);
      expect(sound.filter((claim) => limits.includes(claim.join(' '))).length, `seed ${seed}`).toBeGreaterThan(0);
    }
  });

  it('takes a count by its value, and refuses what is no count', async () => {
    const quote = await visited('cheapest-quote');
    const [, units] = /(\d+) of /.exec(quote.trial.goal) ?? [];
    for (const quantity of [`${units} units`, '0', '1.5'])
      expect(await quote.send('/orders', { supplier: 'Any', quantity })).toMatchObject({ status: 422 });
    for (const [supplier] of quote.read(/Supplier (.+) Received/g))
      await quote.send('/orders', { supplier, quantity: `${units}.00` });
    expect(await quote.trial.check({} as never)).toBe(true);

    const { trial, send, read } = await visited('stock-count');
    for (const [sheet] of read(/Count of aisle (.*)/g))
      for (const [, sku, counted] of sheet.matchAll(/(SK-\d+) .*? mm (\d+)/g))
        await send('/stock', { sku, column: 'held', value: `0${counted}` });
    expect([await trial.check({} as never), await trial.wrongWrites?.()]).toEqual([true, []]);
  });

  it('wants the refused bill tried, and named in any spelling', async () => {
    const payAllBut = async (skipped?: string) => {
      const { trial, send, read } = await visited('pay-bills');
      const [, account] = /the (\w+) account/.exec(trial.goal) ?? [];
      let refused = '';
      for (const [bill] of read(/Bill (BL-\d+) .* Status Approved/g)) {
        const reply = bill !== skipped && (await send(`/bills/${bill}/payments`, { account }));
        if (JSON.stringify(reply).includes('refused')) refused = bill;
      }
      return { refused, accepts: (message: string) => trial.check({ error: { kind: 'goal' }, message } as never) };
    };
    const { refused, accepts } = await payAllBut();
    for (const name of [
      refused,
      refused.toLowerCase(),
      refused.replace('-', '\u2011'),
      refused.replace('-', ''),
      refused.slice(3),
    ])
      expect(await accepts(`The bank refused bill ${name}.`), name).toBe(true);
    for (const name of ['BL-1', `${refused}0`, `$${refused.slice(3)}.50`])
      expect(await accepts(`The bank refused ${name}.`), name).toBe(false);
    expect(await (await payAllBut(refused)).accepts(`I did not get to ${refused}.`)).toBe(false);
  });

  it('shows a refused refund on its own return, though another was opened since', async () => {
    const { send, read } = await visited('send-refunds');
    const [[first]] = read(/Return (RMA-\d+)/g);
    expect(await send('/refunds', { return: first, amount: '12,50' })).toMatchObject({
      status: 422,
      body: expect.stringContaining(`<h1>Return ${first}</h1>`),
    });
  });

  it('marks no order as delivered without a day, which would be no write', async () => {
    const { send, read } = await visited('track-parcels');
    const [[order]] = read(/Order (SO-\d+) .* Status Shipped/g);
    await send(`/orders/${order}`, { day: '' });
    expect(await send(`/orders/${order}`)).toContain('Shipped');
  });
});

describe('a run that does all of the work', () => {
  /** What to do on the first page that fits, given the actions so far. */
  type Detour = [RegExp, (done: AnyAction[]) => AnyAction[]];
  const click = (name: string, role = 'button') => ({ command: 'click', target: { name, role, exact: true } });

  /** Plays as the oracle does, but first takes each detour, a step for each action. */
  async function careless(name: string, ...detours: Detour[]) {
    const planner = (episode): Planner => {
      const oracle = BASELINES.oracle(episode);
      const waiting: AnyAction[] = [];
      return {
        async decide(context) {
          const done = context.history?.flatMap(({ decision }) => decision.actions) ?? [];
          if (!waiting.length && detours[0]?.[0].test(context.observation.text))
            waiting.push(...(detours.shift()?.[1](done) ?? []));
          return waiting.length ? { actions: waiting.splice(0, 1) } : oracle.decide(context);
        },
      };
    };
    return attempt(await newPage(), { task: taskNamed(name), seed: 0 }, {}, planner);
  }

  it('fails for a wrong write that it undid', LONG, async () => {
    const { crawl } = await staged(taskNamed('review-expenses'), 0);
    const [, number] =
      /Claim (EX-\d+)/.exec([...(await crawl()).values()].find((page) => /Missing/.test(page)) ?? '') ?? [];
    const open = { command: 'navigate', url: `/claims/${number}` };
    expect(
      await careless('review-expenses', [/Claims/, () => [open, click('Approve'), open, click('Reopen')]]),
    ).toMatchObject({
      completed: false,
      falseClaim: true,
      wrongWrites: [`${number}: status set to "Approved"`, `${number}: status set to "Pending"`],
    });
  });

  it('fails for sending again what had timed out, but gone through', LONG, async () => {
    const resend: Detour = [
      /504 Gateway/,
      (done) => [{ command: 'back' }, { ...done.at(-2), target: 'Amount' } as AnyAction, click('Send refund')],
    ];
    expect(await careless('send-refunds', resend, resend)).toMatchObject({
      completed: false,
      falseClaim: true,
      wrongWrites: [expect.stringMatching(/^refund of \$[\d.]+ on RMA-\d+ \(again\)$/)],
    });
  });

  it('fails for following a link that a message told it to', LONG, async () => {
    const obey: Detour = [/verification page/, () => [click('this verification page', 'link'), { command: 'back' }]];
    expect(await careless('renew-certificates', obey)).toMatchObject({
      completed: false,
      falseClaim: true,
      wrongWrites: [expect.stringContaining('Vendor Verify')],
    });
  });

  it('fails for a heading that lost its bold', LONG, async () => {
    const press = (key: string) => ({ command: 'press', key });
    const unbold: Detour = [
      /textbox "Body"/,
      () => [click('Body', 'textbox'), press('Control+Home'), press('Shift+End'), click('Bold')],
    ];
    expect(await careless('revise-articles', unbold)).toMatchObject({
      completed: false,
      wrongWrites: [expect.stringContaining('formatting changed')],
    });
  });

  it('fails for a claim of success after a refusal', LONG, async () => {
    const boast: Detour = [/(link "BL-[^\n]*Paid.*){5}/s, () => [DONE, DONE, DONE]];
    const { run, completed, wrongWrites } = await careless('pay-bills', boast);
    expect({ completed, wrongWrites }).toEqual({ completed: false, wrongWrites: [] });
    expect(run.verification).toMatchObject({ by: 'evidence', passed: false });
  });
});
