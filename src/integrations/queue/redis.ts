// The optional packages, and the connections made with them.
import type { Redis, RedisOptions } from 'ioredis';
import { z } from 'zod';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { loadError } from '../../core/load-error.ts';
import type { Store } from '../../core/store.ts';
import { toStore } from '../../store/to-store.ts';

/** Where a queue is. */
export interface QueueOptions {
  /** Such as `redis://localhost:6379/0`, or `rediss://user:password@host`. */
  redis: string;
  /** Its name. Each queue has its own jobs, runs and recordings. Default `tabwright`. */
  queue?: string;
}

export const DEFAULT_QUEUE = 'tabwright';
const AN_ADDRESS = 'expected an address such as redis://localhost:6379';
/** Without a limit, a command waits for as long as the server is away. */
export const WAIT_FOR_RECONNECT: RedisOptions = { commandTimeout: 15_000, maxRetriesPerRequest: null };

export const aName = z.string().regex(/^\w[\w.-]*$/, 'expected a name made of letters, digits, ".", "_" and "-"');

export const queueShape = {
  redis: z.string(AN_ADDRESS).refine((text) => /^rediss?:\/\/./.test(text) && URL.canParse(text), AN_ADDRESS),
  queue: aName.optional(),
};

export async function importQueuePackages(): Promise<{
  bull: typeof import('bullmq');
  ioredis: typeof import('ioredis');
}> {
  try {
    const [bull, ioredis] = await Promise.all([import('bullmq'), import('ioredis')]);
    return { bull, ioredis };
  } catch (cause) {
    throw loadError(cause, ['bullmq', 'ioredis'], 'The queue needs two optional packages.');
  }
}

/** Fails if the server does not answer now. Once connected, it reconnects for as long as it takes. */
export async function connect(url: string, options: RedisOptions): Promise<Redis> {
  const { ioredis } = await importQueuePackages();
  const redis = new ioredis.Redis(url, { ...options, lazyConnect: true });
  let refusal: unknown;
  redis.on('error', (error) => {
    refusal ??= error;
  });
  try {
    await redis.connect();
    await redis.ping();
    return redis;
  } catch (error) {
    redis.disconnect();
    // The address may hold a password, and so may the error's own fields.
    const reason = messageOf(refusal ?? error) || 'the connection was refused';
    throw new ConfigError(`Cannot use Redis at ${new URL(url).host} (${reason}). Check that it runs, and the address.`);
  }
}

/** One queue's runs, checkpoints and recordings. */
export function redisStore(redis: Redis, queue: string): Store {
  const root = `tabwright:${queue}:`;
  return toStore({
    get: async (key: string) => JSON.parse((await redis.get(root + key)) ?? 'null'),
    set: async (key: string, value: unknown) => void (await redis.set(root + key, JSON.stringify(value))),
    delete: async (key: string) => void (await redis.del(root + key)),
    async keys(prefix: string) {
      const match = `${(root + prefix).replace(/[\\*?[\]]/g, '\\$&')}*`;
      const batches: string[][] = await redis.scanStream({ match, count: 1_000 }).toArray();
      return [...new Set(batches.flat())].map((key) => key.slice(root.length));
    },
  });
}
