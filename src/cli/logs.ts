import { createEvents, type Events } from '../core/events.ts';
import type { Settings } from './schema.ts';

/** An emitter for the parts of one command. */
export async function loggedEvents(_: Settings): Promise<Events> {
  return createEvents();
}
