import { hostname } from 'node:os';
import { createEvents, type Events } from '../core/events.ts';
import { type Logger, logEvents } from '../telemetry/logs.ts';
import type { Settings } from './settings-schema.ts';
import { printable } from './terminal.ts';

/** As pino numbers them, so that the tools that read its logs read these. */
const LEVELS = { debug: 20, info: 30, warn: 40, error: 50 };

/** JSON lines on standard error, if `--log-level` asks for them. */
export function loggerOf({ logLevel }: Settings): Logger | undefined {
  if (!logLevel) return undefined;
  const writeAt =
    (level: number) =>
    (fields: object, msg: string): void => {
      if (level < LEVELS[logLevel]) return;
      const line = { level, time: Date.now(), pid: process.pid, hostname: hostname(), ...fields, msg };
      process.stderr.write(printable(`${JSON.stringify(line, withErrors)}\n`));
    };
  const { debug, info, warn, error } = LEVELS;
  return { debug: writeAt(debug), info: writeAt(info), warn: writeAt(warn), error: writeAt(error) };
}

function withErrors(_key: string, value: unknown): unknown {
  return value instanceof Error ? { type: value.name, message: value.message, stack: value.stack } : value;
}

/** An emitter for the parts of one command. */
export function loggedEvents(settings: Settings): Events {
  const [events, logger] = [createEvents(), loggerOf(settings)];
  if (logger) logEvents(events, logger);
  return events;
}
