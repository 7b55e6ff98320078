import { Executor, type ExecutorOptions, Perception } from 'tabwright';
import { expect } from 'vitest';
import { newPage } from '../support/browser.ts';
import { type View, view } from './reader.ts';

/** The parts on a new page. Each `step` is chosen from a fresh observation, and must succeed. */
export async function byHand(url: string, options?: ExecutorOptions) {
  const page = await newPage();
  const perception = new Perception(page);
  const executor = new Executor(page, options);
  const see = async () => view((await perception.observe()).text);
  const step = async (choose: (page: View) => unknown) => {
    for (const action of [choose(await see())].flat()) {
      const result = await executor.execute(action);
      expect(result.ok, result.message).toBe(true);
    }
  };
  const go = (url: string) => step(() => ({ command: 'navigate', url }));
  await go(url);
  return { page, see, step, go };
}
