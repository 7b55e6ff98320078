import { ActionSpace, defineAction, Perception } from 'tabwright';
import { type Oracle, runEpisode, type Task } from 'tabwright/eval';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { sharedBrowser } from '../support/browser.ts';
import { DONE, pressTask } from './tasks.ts';

const KEEP = { command: 'click', target: 'Keep 0' };
const DROP = { command: 'click', target: 'Drop' };

/** The same task with another oracle, or with none. */
const withOracle = (oracle?: Oracle): Task => ({
  ...pressTask(),
  setup: async (stage) => ({ ...(await pressTask().setup(stage)), oracle }),
});

const episode = async (replies, agent = {}, task = pressTask()) =>
  runEpisode({
    suite: [task],
    task: 'press',
    seed: 0,
    model: scriptedModel(replies),
    agent,
    browser: await sharedBrowser(),
  });

const withClick = (run) => ({
  actions: new ActionSpace()
    .without('click')
    .with(defineAction({ name: 'click', description: 'click', schema: z.object({ target: z.string() }), run })),
});

describe('the cause of a failure, with a fault planted', () => {
  it('is absent when there is no fault, and steps are counted against the oracle', async () => {
    const result = await episode([{ command: 'hover', target: 'Drop' }, KEEP, DONE]);
    expect(result).toMatchObject({ completed: true, falseClaim: false, steps: 3, oracleSteps: 2, usage: { calls: 3 } });
    expect(result.cause).toBeUndefined();
  });

  it('is logic for a wrong choice, and names the step', async () => {
    const result = await episode([DROP, DONE]);
    expect(result).toMatchObject({ completed: false, falseClaim: true, cause: 'logic', step: 0 });
    expect(result.reason).toContain('Drop');
  });

  it('is perception for the same choice when the right button was left out of the text', async () => {
    const perception = (session) => {
      const real = new Perception(session);
      return {
        async observe(options) {
          const seen = await real.observe(options);
          return { ...seen, text: seen.text.replace(/\[e\d+ button "Keep 0"\]/, '') };
        },
      };
    };
    const result = await episode([DROP, DONE], { perception });
    expect(result).toMatchObject({ cause: 'perception', reason: expect.stringContaining('Keep') });
  });

  it('is execution when the right click fails', async () => {
    const broken = withClick(() => Promise.reject(new Error('the mouse is unplugged')));
    const result = await episode([KEEP, DONE], broken);
    expect(result).toMatchObject({ cause: 'execution', reason: expect.stringContaining('unplugged') });
  });

  it('is execution when the right click is reported as done but is lost', async () => {
    expect(
      await episode(
        [KEEP, DONE],
        withClick(async () => 'Clicked.'),
      ),
    ).toMatchObject({ cause: 'execution' });
  });

  it.each([
    ['gives up', [{ command: 'finish', status: 'failed', message: 'I cannot click.' }]],
    ['keeps asking for it', () => KEEP],
  ])('is command when the one that is needed is missing, and the model %s', async (_, replies) => {
    const result = await episode(replies, { actions: new ActionSpace().without('click') });
    expect(result).toMatchObject({ cause: 'command', reason: expect.stringContaining('click') });
  });

  it('is perception when the oracle needed a screenshot and the model saw none', async () => {
    const visual = withOracle(function* (view) {
      yield { command: 'screenshot' };
      const { width, height, colourAt } = view.picture;
      const isWhite = Math.min(...colourAt({ x: width - 1, y: height - 1 })) > 250;
      yield isWhite ? KEEP : DROP;
    });
    expect(await episode([DROP, DONE], {}, visual)).toMatchObject({ cause: 'perception' });
    expect(await episode([{ command: 'screenshot' }, DROP, DONE], {}, visual)).toMatchObject({ cause: 'logic' });
  });

  it('is unknown when no oracle shows that the goal was within reach', async () => {
    const missed = await episode([{ command: 'click', target: 'Trash icon' }, DONE], {}, withOracle());
    expect(missed).toMatchObject({ cause: 'unknown', step: 0, reason: expect.stringContaining('Trash icon') });
    const wrong = withOracle(function* () {
      yield DROP;
    });
    expect(await episode([DROP, DONE], {}, wrong)).toMatchObject({ cause: 'unknown' });
  });

  it('is format when the replies are not actions', async () => {
    expect(await episode(() => 'I would press Keep.')).toMatchObject({ cause: 'format', falseClaim: false });
  });

  it('is limit when the steps run out', async () => {
    const result = await episode([{ command: 'hover', target: 'Keep 0' }], { limits: { maxSteps: 1 } });
    expect(result).toMatchObject({ cause: 'limit', oracleSteps: 2 });
  });
});
