import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { defineTask, type Episode, evaluate, evaluationReport, listTasks, summarise } from 'tabwright/eval';
import { scriptedModel } from 'tabwright/testing';
import { afterAll, describe, expect, it } from 'vitest';
import { newPage, sharedBrowser } from '../support/browser.ts';
import { pressTask } from './tasks.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'tabwright-eval-'));
afterAll(() => rmSync(folder, { recursive: true }));

const made = (seed: number, completed: boolean, more: Partial<Episode> = {}): Episode => ({
  task: 'press',
  level: 1,
  seed,
  goal: 'Keep.',
  completed,
  falseClaim: false,
  steps: 3,
  oracleSteps: 2,
  usage: { inputTokens: 10, outputTokens: 1, calls: 1, costUsd: 0.5 },
  durationMs: 100,
  ...(!completed && { cause: 'logic' }),
  ...more,
});

describe('evaluate', () => {
  it('counts every claim of the idle baseline as false, and repeats the random one exactly', async () => {
    const shared = { tasks: ['press-button'], seeds: 1, browser: await sharedBrowser() };
    expect(await evaluate({ ...shared, planner: 'idle' })).toMatchObject({
      name: 'idle',
      completionRate: 0,
      falseClaims: 1,
      causes: { logic: 1 },
    });
    const play = async () =>
      (await evaluate({ ...shared, planner: 'random' })).episodes.map(({ completed, steps, reason }) => [
        completed,
        steps,
        reason?.replace(/:\d+/g, ''),
      ]);
    expect(await play()).toEqual(await play());
  });

  it('resumes after an interruption that tore a line, and runs nothing twice', async () => {
    const resume = path.join(folder, 'new', 'journal.jsonl');
    const shared = {
      planner: 'oracle' as const,
      suite: [pressTask()],
      seeds: 3,
      resume,
      browser: await sharedBrowser(),
    };
    const stop = new AbortController();
    await expect(
      evaluate({ ...shared, parallel: 1, signal: stop.signal, onProgress: () => stop.abort() }),
    ).rejects.toThrow('Aborted');
    appendFileSync(resume, '{"task":"pre');

    const heard: number[][] = [];
    const result = await evaluate({ ...shared, onProgress: ({ done, episode }) => heard.push([done, episode.seed]) });
    expect(heard.map(([done]) => done)).toEqual([2, 3]);
    expect(heard.map(([, seed]) => seed).sort()).toEqual([1, 2]);
    expect(result).toMatchObject({ total: 3, completionRate: 1 });
    expect(await evaluate({ ...shared, onProgress: () => expect.unreachable() })).toEqual(result);
    await expect(evaluate({ ...shared, planner: 'idle' })).rejects.toThrow('holds the results of "oracle"');
  });

  it('leaves a file that is not a journal as it is', async () => {
    const resume = path.join(folder, 'notes.txt');
    writeFileSync(resume, 'mine');
    await expect(evaluate({ planner: 'idle', resume })).rejects.toThrow('not a journal');
    expect(readFileSync(resume, 'utf8')).toBe('mine');
  });

  it('stops when the model is down, and holds none of those episodes against it', async () => {
    const resume = path.join(folder, 'outage.jsonl');
    const task = defineTask({ name: 'any', level: 1, setup: () => ({ goal: 'Do it.', check: () => false }) });
    const model = scriptedModel(() => new Error('the service is down, and refused the connection'));
    await expect(
      evaluate({ model, suite: [task], seeds: 9, parallel: 1, resume, browser: await sharedBrowser() }),
    ).rejects.toThrow(/3 episodes in a row.*service is down/);
    expect(readFileSync(resume, 'utf8').trim().split('\n')).toHaveLength(1);
  });

  it.each([
    [{}, 'either a model or a planner'],
    [{ planner: 'orakle' }, 'expected oracle, random, idle'],
    [{ planner: 'idle', seeds: 0 }, 'seeds'],
    [{ planner: 'idle', tasks: ['press-buton'] }, 'Did you mean "press-button"'],
    [{ planner: 'idle', suite: [pressTask(), pressTask()] }, 'Two tasks'],
    [{ planner: 'idle', suite: 'miniwob', miniwobDir: folder }, 'no MiniWoB++ pages'],
  ])('explains what is wrong with %j', async (options, message) => {
    await expect(evaluate(options as never)).rejects.toThrow(message);
  });

  it('blames a broken task rather than the planner', async () => {
    const task = defineTask({ name: 'broken', level: 1, setup: () => Promise.reject(new Error('no database')) });
    await expect(evaluate({ planner: 'idle', suite: [task], browser: await sharedBrowser() })).rejects.toThrow(
      /setup of task "broken".*no database/,
    );
  });

  it('completes a MiniWoB++ page only on full reward, keeps the raw reward, and ends the episode when the page does', async () => {
    // A page of our own that speaks the same protocol.
    const miniwobDir = path.join(folder, 'pages');
    for (const inner of ['core', 'miniwob']) mkdirSync(path.join(miniwobDir, inner), { recursive: true });
    writeFileSync(
      path.join(miniwobDir, 'core/core.js'),
      `var WOB_TASK_READY = true, WOB_DONE_GLOBAL = false, WOB_RAW_REWARD_GLOBAL = 0; Math.seedrandom = () => {};
       var core = { startEpisodeReal() {}, getUtterance: () => 'Press Full.' };`,
    );
    const button = (name: string, reward: number) =>
      `<button onclick="WOB_DONE_GLOBAL=true;WOB_RAW_REWARD_GLOBAL=${reward}">${name}</button>`;
    writeFileSync(
      path.join(miniwobDir, 'miniwob/rewards.html'),
      `<script src="../core/core.js"></script><div id="query">Match <span class="swatch" style="padding:0 8px;background:red"></span></div>${button('Full', 1)}${button('Most', 0.9)}`,
    );
    expect(await listTasks({ suite: 'miniwob-all', miniwobDir })).toHaveLength(1);
    const model = scriptedModel(['Full', 'Most'].map((target) => ({ command: 'click', target })));
    const { episodes, ...result } = await evaluate({
      model,
      suite: 'miniwob-all',
      miniwobDir,
      seeds: 2,
      parallel: 1,
      browser: await sharedBrowser(),
    });
    expect(episodes).toMatchObject([
      { completed: true, reward: 1, steps: 1 },
      { completed: false, reward: 0.9, steps: 1, falseClaim: false, cause: 'unknown' },
    ]);
    // The goal's words leave its swatch out.
    expect(model.requests[0].text).toMatch(/Match \(red /);
    expect(result).toMatchObject({ completed: 1, rewarded: { count: 2, rate: 1 } });
  });
});

describe('summarise', () => {
  it("gives Wilson's interval, and the totals", () => {
    const result = summarise(
      'm',
      Array.from({ length: 10 }, (_, seed) => made(seed, seed < 8)),
    );
    expect(result.confidenceInterval).toEqual([expect.closeTo(0.4902, 3), expect.closeTo(0.9433, 3)]);
    expect(result).toMatchObject({
      completionRate: 0.8,
      stepRatio: 1.5,
      inputTokens: 100,
      costUsd: 5,
      causes: { logic: 2 },
    });
  });

  it('counts rewards above zero, and an episode from before rewards were kept by whether it was completed', () => {
    const before = [made(0, true), made(1, false)];
    expect(summarise('m', before).rewarded).toBeUndefined();
    const rewards = [0.4, 0, -1].map((reward, index) => made(index + 2, false, { reward }));
    expect(summarise('m', [...before, ...rewards])).toMatchObject({ completed: 1, rewarded: { count: 2, rate: 0.4 } });
  });

  it('gives no cost when a price is unknown', () => {
    const unpriced = made(1, true, { usage: { inputTokens: 1, outputTokens: 1, calls: 1 } });
    expect(summarise('m', [made(0, true), unpriced]).costUsd).toBeUndefined();
  });
});

describe('evaluationReport', () => {
  it('compares models, leads from a failure to its steps, and keeps page text as text', async () => {
    const text = '<img src=x onerror=alert(1)>';
    const run = {
      message: text,
      steps: [
        {
          observation: { text },
          decision: { actions: [{ command: 'back' }] },
          results: [{ ok: false, message: 'No way back.' }],
        },
      ],
    };
    const page = await newPage();
    await page.setContent(
      evaluationReport([summarise('good', [made(7, true)]), summarise(text, [made(7, false, { run: run as never })])]),
    );
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('.bar b').allTextContents()).toEqual([
      '100%',
      '0%',
      '100%',
      '0%',
      '0 failed',
      '1 failed',
    ]);
    expect(await page.getByText('No way back.').isVisible()).toBe(false);
    await page.getByRole('link', { name: '7' }).click();
    await expect.poll(() => page.getByText('No way back.').isVisible()).toBe(true);
    expect(await page.locator('pre').textContent()).toBe(text);
  });

  it('shows reward above zero beside full reward', async () => {
    const page = await newPage();
    await page.setContent(
      evaluationReport(summarise('m', [made(0, true, { reward: 1 }), made(1, false, { reward: 0.25 })])),
    );
    expect(await page.locator('table').first().innerText()).toMatch(
      /Reward above zero.*\nm\t1 of 2\t50%\t[^\t]+\t2 of 2\t/,
    );
    expect(await page.locator('summary').innerText()).toContain('reward 0.25');
  });

  it('refuses what is not an evaluation', () => {
    expect(() => evaluationReport({ version: 2 } as never)).toThrow('evaluationReport');
  });
});
