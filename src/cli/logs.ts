import { createEvents, type Events } from '../core/events.ts';
import { type Logger, logEvents } from '../telemetry/logs.ts';
import type { Settings } from './settings-schema.ts';
import { printable } from './terminal.ts';

/** JSON lines on standard error, if `--log-level` asks for them. */
export async function loggerOf({ logLevel: level }: Settings): Promise<Logger | undefined> {
  if (!level) return undefined;
  const { default: pino } = await import('pino');
  return pino<never>({ level }, { write: (line) => process.stderr.write(printable(line)) });
}

/** An emitter for the parts of one command. */
export async function loggedEvents(settings: Settings): Promise<Events> {
  const [events, logger] = [createEvents(), await loggerOf(settings)];
  if (logger) logEvents(events, logger);
  return events;
}
