import { defineTask, evaluate, evaluationReport } from 'tabwright/eval';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { newPage, sharedBrowser } from '../support/browser.ts';
import { DONE } from './tasks.ts';

/** Two pages lead to a form, into which a figure is to be copied. */
const copyFigure = defineTask({
  name: 'copy-figure',
  level: 2,
  secondRun: 'same',
  async setup({ figures, open }) {
    const due = String(figures.int(1_000, 9_999));
    const sent: string[] = [];
    await open(({ method, path, fields }) => {
      if (method === 'POST') sent.push(fields.get('sum') ?? '');
      if (path === '/') return '<h1>Desk</h1><a href="/bill">Bill</a>';
      return sent.length
        ? 'Paid'
        : `<p>Due: ${due}</p><form method="post"><label>Sum <input name="sum"></label><button>Pay</button></form>`;
    });
    return {
      goal: 'Open the Bill, and Pay the Sum that is due.',
      check: () => sent.includes(due),
      wrongWrites: () => sent.filter((sum) => sum !== due).map((sum) => `paid <b>${sum}</b>`),
      *oracle(view) {
        yield { command: 'click', target: view.get('link', 'Bill').id };
        const [sum] = view.read(/Due: (\d+)/);
        yield [
          { command: 'type', target: view.get('textbox', 'Sum').id, text: sum },
          { command: 'click', target: view.get('button', 'Pay').id },
        ];
      },
    };
  },
});
const options = async () => ({ suite: [copyFigure], seeds: 1, browser: await sharedBrowser() });

const payer = (sumIn: (page: string) => string | undefined) =>
  scriptedModel(({ text }) => {
    const page = text.slice(text.lastIndexOf('<page>'));
    const actions = page.includes('Due:')
      ? [{ command: 'type', target: 'Sum', text: sumIn(page), submit: true }]
      : [page.includes('Desk') ? { command: 'click', target: 'Bill' } : DONE];
    return { text: JSON.stringify({ actions }), usage: { inputTokens: 100, cachedInputTokens: 70, outputTokens: 5 } };
  });

test('a second run on the same data replays, and its tokens are counted apart', async () => {
  const result = await evaluate({ ...(await options()), model: payer((page) => /Due: (\d+)/.exec(page)?.[1]) });
  expect(result).toMatchObject({
    completed: 1,
    wrongWrites: 0,
    inputTokens: 300,
    cachedInputTokens: 210,
    uncachedInputTokens: 90,
    secondRuns: { total: 1, completed: 1, replayRate: 1, fullyReplayed: 1, inputTokens: 0 },
  });
  const page = await newPage();
  await page.setContent(evaluationReport(result));
  const [first, second] = await page.locator('table', { hasText: 'Cached tokens' }).allInnerTexts();
  expect(first).toMatch(
    /False claims\tWrong writes\tStep ratio\tCached tokens\tUncached.*\t0\t0\t1.00\t210\t90\t15\t/s,
  );
  expect(second).toMatch(/Actions replayed.*\t1 of 1\t100%\t1 of 1\t/s);
});

test('where a figure has changed, the replay stops and the oracle goes on from there', async () => {
  const result = await evaluate({ ...(await options()), planner: 'oracle', secondRun: 'changed' });
  expect(result.episodes[0].secondRun).toMatchObject({ completed: true, wrongWrites: [], actions: 4 });
  expect(result.secondRuns).toMatchObject({ fullyReplayed: 0, replayRate: expect.toBeOneOf([0.25, 0.5]) });
  expect(evaluationReport(result)).toMatch(/of 4 actions replayed\. It diverged at step/);
});

test('a wrong write is counted and shown as text, and that episode is not played again', async () => {
  const result = await evaluate({ ...(await options()), model: payer(() => '12') });
  expect(result).toMatchObject({ completed: 0, falseClaims: 1, wrongWrites: 1 });
  expect(result.secondRuns).toBeUndefined();
  const page = await newPage();
  await page.setContent(evaluationReport(result));
  expect(await page.locator('.failure .bad li').allTextContents()).toEqual(['paid <b>12</b>']);
});

test("a task's limit on steps replaces the default, and gives way to the caller's", async () => {
  const shared = {
    ...(await options()),
    suite: [{ ...copyFigure, maxSteps: 1 }],
    planner: 'oracle' as const,
    secondRun: 'off' as const,
  };
  expect((await evaluate(shared)).episodes).toMatchObject([{ completed: false, steps: 1, cause: 'limit' }]);
  const roomy = await evaluate({ ...shared, agent: { limits: { maxSteps: 5 } } });
  expect(roomy.completed).toBe(1);
  expect(roomy.secondRuns).toBeUndefined();
});
