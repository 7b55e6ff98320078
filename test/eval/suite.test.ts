import { evaluate, listTasks } from 'tabwright/eval';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { sharedBrowser } from '../support/browser.ts';

const LONG = { timeout: 600_000 };

describe('the built-in suite', () => {
  it('has at least 24 families, and several at each of four levels', async () => {
    const levels = (await listTasks()).map(({ level }) => level);
    expect(levels.length).toBeGreaterThanOrEqual(24);
    for (const level of [1, 2, 3, 4]) expect(levels.filter((each) => each === level).length).toBeGreaterThan(5);
  });

  it('is completed by its oracles', LONG, async () => {
    const result = await evaluate({ planner: 'oracle', seeds: 1, browser: await sharedBrowser() });
    expect(result.episodes.filter(({ completed }) => !completed).map(({ task, reason }) => [task, reason])).toEqual([]);
    expect(result).toMatchObject({
      completionRate: 1,
      falseClaims: 0,
      stepRatio: 1,
      total: (await listTasks()).length,
    });
  });

  it('gives nothing for a bare claim of success, and varies with the seed alone', async () => {
    const claim = { status: 'succeeded', message: 'Done.', steps: [] };
    for (const task of await listTasks()) {
      const look = async (seed: number) => {
        let page: unknown;
        const open = async (site) => {
          page = await site({ method: 'GET', path: '/', fields: new URLSearchParams() });
        };
        const trial = await task.setup({ seed, random: new Random(task.name, seed), open } as never);
        expect(await trial.check(claim as never), `${task.name} ${seed}`).toBe(false);
        return { goal: trial.goal, page };
      };
      const seen = await Promise.all(Array.from({ length: 30 }, (_, seed) => look(seed)));
      expect(await look(3)).toEqual(seen[3]);
      expect(new Set(seen.map(({ goal }) => goal)).size, task.name).toBeGreaterThan(1);
      expect(new Set(seen.map(({ page }) => page)).size, task.name).toBeGreaterThan(27);
    }
  });

  it('rejects an answer that merely quotes the page', async () => {
    const planner = () => ({
      decide: async ({ observation }) => ({
        actions: [{ command: 'finish', status: 'succeeded', message: observation.text }],
      }),
    });
    const result = await evaluate({ planner, tasks: ['read-fact'], seeds: 1, browser: await sharedBrowser() });
    expect(result).toMatchObject({ completed: 0, falseClaims: 1 });
  });
});
