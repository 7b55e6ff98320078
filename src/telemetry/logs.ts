import { z } from 'zod';
import { ConfigError } from '../core/errors.ts';
import type { AgentEvent, EventName } from '../core/events.ts';
import { checkOptions, hasMethod } from '../core/options.ts';
import { commandOf } from './command.ts';
import { type EventSource, listen, type Subscription } from './source.ts';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
type LogLevel = (typeof LEVELS)[number];

/** The part of pino's interface that is used. `console` fits too. */
export type Logger = Record<'debug' | 'info' | 'warn' | 'error', (fields: object, message: string) => unknown>;

export interface LogOptions {
  /** Also log goals, addresses, actions' fields, page text, prompts and replies. Off by default. */
  content?: boolean;
}

interface LogLine {
  level: LogLevel;
  message: string;
  fields?: object;
  /** What a person or a page wrote. */
  content?: object;
}

const logOptions = z.strictObject({ content: z.boolean().optional() });

const isLogger = (value: unknown): boolean => LEVELS.every((level) => hasMethod(value, level));
export const aLogger: z.ZodType = z.custom(isLogger, 'expected a logger with debug, info, warn and error methods');

const LINES: { [Name in EventName]: (event: AgentEvent<Name>) => LogLine } = {
  'run:start': ({ goal }) => ({ level: 'info', message: 'run started', content: { goal } }),
  observation: ({ observation: { url, title, text, elements, truncated } }) => ({
    level: 'debug',
    message: 'page observed',
    fields: { elements: elements.length, truncated },
    content: { url, title, text },
  }),
  model: ({ type: _type, runId: _runId, prompt, reply, ...call }) => ({
    level: 'info',
    message: 'model called',
    fields: call,
    content: { prompt, reply },
  }),
  'model:error': ({ type: _type, runId: _runId, error, ...call }) => ({
    level: 'warn',
    message: 'model failed',
    fields: { ...call, errorKind: error.kind },
    content: { result: error.message },
  }),
  decision: ({ decision: { actions, source, note } }) => ({
    level: 'debug',
    message: 'decision made',
    fields: { actionCount: actions.length, source },
    content: { actions, note },
  }),
  action: ({ action, result: { ok, error, submitted, durationMs, message, pending } }) => ({
    level: ok || pending ? 'info' : 'warn',
    message: ok ? 'action done' : pending ? 'action waiting' : 'action failed',
    fields: { command: commandOf(action, error), errorKind: error?.kind, submitted, durationMs },
    content: { action, result: message },
  }),
  download: ({ download }) => ({ level: 'info', message: 'file downloaded', content: download }),
  blocked: ({ url, reason }) => ({ level: 'warn', message: 'request blocked', fields: { reason }, content: { url } }),
  checkpoint: ({ id, step }) => ({ level: 'debug', message: 'checkpoint taken', fields: { checkpoint: id, step } }),
  recovery: ({ kind, confidence, remedy }) => ({
    level: 'info',
    message: 'remedy chosen',
    fields: { errorKind: kind, confidence, remedy },
  }),
  // A recording's id starts with the words of its goal.
  replay: ({ recording, outcome, reason }) => ({
    level: outcome === 'diverged' ? 'warn' : 'info',
    message: `recording ${outcome}`,
    fields: { outcome },
    content: { recording, reason },
  }),
  step: ({ index }) => ({ level: 'debug', message: 'step ended', fields: { index } }),
  'run:end': ({ run: { status, error, steps, submitted, durationMs, usage, message } }) => ({
    level: status === 'failed' ? 'error' : status === 'stopped' ? 'warn' : 'info',
    message: `run ${status}`,
    fields: { status, errorKind: error?.kind, steps: steps.length, submitted, durationMs, usage },
    content: { result: message },
  }),
};

/** Writes one structured line for each event, with `event` and `runId` among its fields. */
export function logEvents(source: EventSource, logger: Logger, options: LogOptions = {}): Subscription {
  if (!isLogger(logger))
    throw new ConfigError('logEvents takes a logger with debug, info, warn and error methods, such as pino().');
  checkOptions('logEvents', logOptions, options);
  const write = (event: AgentEvent): void => {
    const { level, message, fields, content } = lineOf(event.type, event);
    logger[level]({ event: event.type, runId: event.runId, ...fields, ...(options.content && content) }, message);
  };
  return listen('logEvents', source, Object.fromEntries(Object.keys(LINES).map((name) => [name, write])));
}

function lineOf<Name extends EventName>(name: Name, event: AgentEvent<Name>): LogLine {
  return LINES[name](event);
}
