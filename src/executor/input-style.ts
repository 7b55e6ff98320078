import { z } from 'zod';
import type { Tab } from '../browser/tab.ts';
import { aSeed } from '../core/random.ts';
import { HumanInput, type HumanInputOptions } from './human-input.ts';
import { Input } from './input.ts';

/** How the mouse and keyboard move: at once (the default), or like a person's, for sites that you may automate. */
export type InputOptions = 'direct' | 'human' | HumanInputOptions;

const aShare = z.custom(
  (value) => typeof value === 'boolean' || (typeof value === 'number' && value >= 0 && value <= 1),
  'expected a boolean, or a share from 0 to 1',
);

export const inputOptions: z.ZodType = z.preprocess(
  (given) => (given === 'direct' || given === 'human' ? {} : given),
  z.strictObject(
    { speed: z.enum(['slow', 'normal', 'fast']).optional(), typos: aShare.optional(), seed: aSeed.optional() },
    {
      error: ({ code }) =>
        code === 'invalid_type' ? 'expected "direct", "human" or { speed, typos, seed }' : undefined,
    },
  ),
);

export function createInput(tab: Tab, signal: AbortSignal, options: InputOptions = 'direct'): Input {
  if (options === 'direct') return new Input(tab, signal);
  return new HumanInput(tab, signal, options === 'human' ? {} : options);
}
