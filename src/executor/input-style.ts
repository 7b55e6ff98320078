import { z } from 'zod';
import type { Tab } from '../session/tab.ts';
import { Input } from './input.ts';

/** How the mouse and keyboard move. */
export type InputOptions = 'direct';

export const inputOptions = z.literal('direct');

export function createInput(tab: Tab, signal: AbortSignal, _options: InputOptions | undefined): Input {
  return new Input(tab, signal);
}
