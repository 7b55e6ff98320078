import { memoryStore } from 'tabwright';
import { expect, it, onTestFinished, vi } from 'vitest';
import { claim } from '../../src/store/lease.ts';

it('tells its holder at the next renewal that the run was taken, and leaves the new lease alone', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const store = memoryStore();
  const first = await claim(store, 'a', false);
  const second = await claim(store, 'a', false);
  await vi.advanceTimersByTimeAsync(10_000);
  vi.useRealTimers();

  await expect.poll(() => first.lost.reason?.message).toContain('taken over');
  await first.release();
  await expect(second.check()).resolves.toBeUndefined();
  await second.release();
});
