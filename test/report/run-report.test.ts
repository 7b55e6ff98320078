import { createAgent, type Run, runReport } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const FINISH = { command: 'finish', status: 'succeeded', message: 'Done.' };

async function runOn(page: string, replies: Parameters<typeof scriptedModel>[0], goal = 'Pay', options = {}) {
  const site = await serve({ '/': page });
  const model = scriptedModel(replies, { price: { inputPerMillion: 10, outputPerMillion: 50 } });
  const agent = createAgent({ model, page: await newPage(), keepScreenshots: true });
  const run = await agent.run(goal, { url: site.url, ...options });
  await agent.close();
  return { run, model, site };
}

async function view(run: Run) {
  // The page's own policy would hide any markup that got through.
  const page = await newPage({ bypassCSP: true });
  await page.setContent(runReport(JSON.parse(JSON.stringify(run))));
  return page;
}

test('a step shows its picture with the target marked, what was seen, the error, and the cost', async () => {
  const button = '<button style="position:fixed;left:50%;top:25%;width:25%;height:25%">Pay now</button>';
  const first = { actions: [{ command: 'click', target: 'Pay now' }], note: 'Then the receipt.' };
  const usage = { inputTokens: 1_000, outputTokens: 100 };
  const { run, model } = await runOn(button, [
    { text: JSON.stringify(first), usage },
    { command: 'click', target: 'Receipt' },
    FINISH,
  ]);
  expect(JSON.stringify(model.requests)).not.toContain('"image"');
  const page = await view(run);

  const step = page.locator('#step-1');
  const [image, mark] = [await step.locator('img').boundingBox(), await step.locator('rect').boundingBox()];
  expect(await step.locator('img').evaluate((img: HTMLImageElement) => img.naturalWidth)).toBe(1_024);
  expect((mark.x + mark.width / 2 - image.x) / image.width).toBeCloseTo(0.625);
  expect((mark.y + mark.height / 2 - image.y) / image.height).toBeCloseTo(0.375);
  expect(await step.innerText()).toMatch(/\d m?s · 1 call · 1,100 tokens · \$0\.0150.*Then the receipt\./s);
  await step.getByText('What the model saw').click();
  expect(await step.locator('details[open] pre').innerText()).toBe(run.steps[0].observation.text);

  await page.getByRole('link', { name: 'step 2' }).click();
  expect(await page.locator(':target').innerText()).toMatch(/not_found.*Receipt/);
});

test('text from the page, the user and the model stays text', async () => {
  const markup = `"'></pre></title><img src=x class=planted><script class=planted></script>`;
  const { run } = await runOn(
    `<button></button><script>document.title = document.querySelector('button').textContent = decodeURI("${encodeURI(markup)}")</script>`,
    [
      { actions: [{ command: 'click', target: 'e1' }], note: markup },
      { command: 'script', code: `log(${JSON.stringify(markup)})` },
      { ...FINISH, message: markup },
    ],
    `Press {{label}} ${markup}`,
    { variables: { label: markup }, strategy: 'step', limits: { maxSteps: 3 } },
  );
  Object.assign(run.steps[0].screenshot, { data: markup, width: markup, boxes: { e1: [markup, 0, markup, 0] } });
  const page = await view(run);
  expect(await page.locator('.planted, script').count()).toBe(0);
  expect(await page.locator('h3').first().innerText()).toBe(markup);
  expect(await page.locator('.outcome').innerText()).toContain(markup);
});

test('a run with no steps, or with actions that are not actions, still has a report', async () => {
  const { run } = await runOn('', [new Error('The model is away')]);
  expect(await (await view(run)).locator('main').innerText()).toMatch(/failed.*The model is away.*None was taken/s);

  const observation = { url: '', title: '', text: '', elements: [] };
  const steps = [{ observation, decision: { actions: [null, 'click', { command: {} }] }, results: [] }];
  expect(await (await view({ ...run, steps })).getByText('Not attempted').count()).toBe(3);
  expect(() => runReport({ ...run, steps: undefined })).toThrow('runReport takes a run');
});
