import type { Page } from 'playwright-core';
import { Inference, type ModelRequest } from 'tabwright';
import { anthropic, gemini } from 'tabwright/providers';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { Meter } from '../../src/core/usage.ts';
import { anthropicApi } from '../providers/apis/anthropic.ts';
import { serveApi } from '../providers/apis/api.ts';
import { geminiApi } from '../providers/apis/gemini.ts';
import { at } from '../providers/fixtures.ts';
import { newPage } from '../support/browser.ts';
import { agentOn, click, finish, imagesIn, observation, stepOf, takeSteps } from './fixtures.ts';

const BUTTONS = '<button onclick="out.textContent++">Add</button><p id="out">0</p>';
/** A red square of 12 pixels, which says whether it was hit. */
const CANVAS = `<canvas id="board" width="1500" height="800" style="display:block"></canvas><script>
  const pen = board.getContext('2d'); pen.fillStyle = '#f00'; pen.fillRect(1300, 700, 12, 12);
  window.clicks = [];
  board.onclick = ({ offsetX: x, offsetY: y }) => clicks.push(x >= 1300 && x <= 1312 && y >= 700 && y <= 712 ? 'hit' : 'miss');
</script>`;
const WIDE = { viewport: { width: 1_600, height: 900 } };

const shown = (requests: ModelRequest[]) => requests.map((request) => imagesIn(request).length);
const clicksOn = (page: Page) => page.evaluate('clicks');

/** Stands in for a model's eyes: the centre of the red pixels in the lower right of the image that it was sent. */
async function redSpotIn(request: ModelRequest) {
  const page = await newPage();
  return page.evaluate(async (data) => {
    const image = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${data}`)).blob());
    const pen = new OffscreenCanvas(image.width, image.height).getContext('2d') as OffscreenCanvasRenderingContext2D;
    pen.drawImage(image, 0, 0);
    const sum = { x: 0, y: 0, count: 0 };
    const pixels = pen.getImageData(0, 0, image.width, image.height).data;
    for (let y = Math.round(image.height * 0.5); y < image.height * 0.85; y++)
      for (let x = Math.round(image.width * 0.5); x < image.width * 0.9; x++) {
        const [red = 0, green = 0] = pixels.subarray(4 * (y * image.width + x));
        if (red > 180 && green < 90) Object.assign(sum, { x: sum.x + x, y: sum.y + y, count: sum.count + 1 });
      }
    return { x: Math.round(sum.x / sum.count), y: Math.round(sum.y / sum.count) };
  }, imagesIn(request)[0]?.data);
}

describe('a screenshot', () => {
  test('is attached when the model asks, and is gone from the step after', async () => {
    const model = scriptedModel([{ command: 'screenshot' }, click('Add'), finish]);
    const { agent, url } = await agentOn(BUTTONS, { model });
    expect((await agent.run('Add one', { url })).status).toBe('succeeded');
    expect(shown(model.requests)).toEqual([0, 1, 0]);
    expect(model.requests.map(({ schema }) => JSON.stringify(schema).includes('"path"'))).toEqual([false, true, true]);
  });

  test('is attached after repeated failure', async () => {
    const model = scriptedModel([click('Plus'), click('More'), finish]);
    const { agent, url } = await agentOn(BUTTONS, { model, recovery: false });
    await agent.run('Add one', { url });
    expect(shown(model.requests)).toEqual([0, 0, 1]);
  });

  test('is attached to every step with always, one at a time', async () => {
    const model = scriptedModel([click('Add'), click('Add'), finish]);
    const { agent, url } = await agentOn(BUTTONS, { model, vision: 'always' });
    await agent.run('Add two', { url });
    expect(shown(model.requests)).toEqual([1, 1, 1]);
  });

  test('is neither attached nor offered with never', async () => {
    const model = scriptedModel([click('Plus'), click('More'), finish]);
    const { agent, url } = await agentOn(CANVAS, {
      model: { main: model, vision: model },
      vision: 'never',
      recovery: false,
    });
    await agent.run('Add one', { url });
    expect(shown(model.requests)).toEqual([0, 0, 0]);
    expect(model.requests[0]?.system).not.toContain('screenshot');
  });

  test('is left out for the rest of the run once the model has rejected one', async () => {
    const replies = [{ command: 'press', key: 'a' }, finish];
    const model = scriptedModel((request) =>
      imagesIn(request).length ? new Error('no image input') : (replies.shift() ?? ''),
    );
    const { agent, url } = await agentOn(CANVAS, { model });
    expect((await agent.run('Play', { url })).status).toBe('succeeded');
    expect(shown(model.requests)).toEqual([1, 0, 0]);
  });
});

describe('without a browser', () => {
  const screenshot = { mediaType: 'image/jpeg', data: 'AAAA', width: 800, height: 400, scale: 0.5 } as const;
  const seen = { ...observation, screenshot };

  test('an outage costs one step its screenshot, not the run', async () => {
    const outage = Array(4).fill({ status: 529, body: anthropicApi.error(529, 'Overloaded') });
    const back = { calls: [{ name: 'back', input: {} }] };
    const server = await serveApi(anthropicApi, ...outage, back, back);
    await takeSteps(new Inference(anthropic('a', at(server))), [seen, seen], { meter: new Meter() });
    expect(server.seen.map(({ turns }) => turns.at(-1)?.images.length)).toEqual([1, 1, 1, 1, 0, 1]);
  });

  test('Gemini is asked for a point in thousandths, and is understood', async () => {
    const server = await serveApi(geminiApi, { calls: [{ name: 'click', input: { target: { x: 500, y: 900 } } }] });
    const [step] = await takeSteps(new Inference(gemini('gemini-3.8-flash', at(server))), [seen]);
    expect(server.seen[0]?.turns[0]?.text).toContain('in thousandths');
    expect(step?.decision.actions).toEqual([click({ x: 800, y: 720 })]);
  });

  test.for([true, false])("an action's picture is shown, or said to be withheld (tools: %s)", async (tools) => {
    const step = stepOf({ command: 'read' }, 'It is a picture.');
    Object.assign(step.results[0] ?? {}, { image: { mediaType: 'image/png', data: 'AAAA' } });
    const model = scriptedModel(() => finish, { tools });
    for (const vision of ['auto', 'never'] as const)
      await takeSteps(new Inference(model, { vision }), [observation], { history: [step] });
    expect(shown(model.requests)).toEqual([1, 0]);
    expect(model.requests[1]?.text).toContain('No picture can be shown');
  });
});

describe('a point', () => {
  test.each([1, 1.5, 2])(
    'in the screenshot of a canvas is clicked at a pixel ratio of %d',
    async (deviceScaleFactor) => {
      let spot = { x: 0, y: 0 };
      const aim = async (request: ModelRequest) => {
        spot = await redSpotIn(request);
        return click(spot);
      };
      const model = scriptedModel([click({ x: 1_300, y: 700 }), aim, finish]);
      const { agent, page, url } = await agentOn(CANVAS, { model }, { ...WIDE, deviceScaleFactor });
      await agent.run('Click the red square', { url });
      expect(await clicksOn(page)).toEqual(['hit']);
      expect(model.requests[1]?.text).toContain('outside the screenshot, which is 1024 by 576');
      expect(model.requests[2]?.text).toContain(`Clicked (${spot.x}, ${spot.y})`);
    },
  );

  /** The vision model plans the steps here too, since the page is a canvas. */
  async function locating(confidence: number, minConfidence?: number) {
    const steps = [click('the red square'), finish];
    const model = scriptedModel(async (request) =>
      request.text.startsWith('Find: the red square')
        ? JSON.stringify({ ...(await redSpotIn(request)), confidence })
        : (steps.shift() ?? ''),
    );
    const { agent, page, url } = await agentOn(CANVAS, { model: { main: model, vision: model }, minConfidence }, WIDE);
    await agent.run('Click the red square', { url });
    return { clicks: await clicksOn(page), told: model.requests.at(-1)?.text };
  }

  test('is found by the vision model for a target that has no element', async () => {
    expect((await locating(0.9)).clicks).toEqual(['hit']);
  });

  test('is not clicked when the vision model is unsure', async () => {
    expect(await locating(0.5)).toEqual({
      clicks: [],
      told: expect.stringContaining('not found in a screenshot either'),
    });
    expect((await locating(0.9, 0.95)).clicks).toEqual([]);
  });
});
