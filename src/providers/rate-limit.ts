import { TokenBucket } from 'limiter';
import pLimit from 'p-limit';
import { z } from 'zod';
import { abortable, checkSignal, pause } from '../core/deadline.ts';
import { checkOptions } from '../core/options.ts';

/** Paces requests. Implement it over a shared store to pace several processes. */
export interface RateLimit {
  /** Resolves when one more request may be sent. */
  take(signal?: AbortSignal): Promise<void>;
}

const settings = z.strictObject({ requestsPerMinute: z.number().positive(), burst: z.int().positive().optional() });

/** A limit for models to share. `burst` requests (default 1) may go at once; the rest wait in order of arrival. */
export function rateLimit(options: { requestsPerMinute: number; burst?: number }): RateLimit {
  checkOptions('rateLimit', settings, options);
  const { requestsPerMinute, burst = 1 } = options;
  const bucket = new TokenBucket({ bucketSize: burst, tokensPerInterval: requestsPerMinute, interval: 'minute' });
  bucket.content = burst;
  // The bucket's own queue cannot be left, so an aborted request would use up a turn and keep the process alive.
  const inTurn = pLimit(1);
  return {
    take(signal) {
      const turn = inTurn(async () => {
        checkSignal(signal);
        while (!bucket.tryRemoveTokens(1)) await pause(bucket.getWaitTime(1), signal);
      });
      return abortable(turn, signal);
    },
  };
}
