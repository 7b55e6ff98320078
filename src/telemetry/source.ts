import { ConfigError } from '../core/errors.ts';
import type { AgentEvent, EventName, Events } from '../core/events.ts';
import { hasMethod } from '../core/options.ts';

interface Listenable {
  on<Name extends EventName>(name: Name, listener: (event: AgentEvent<Name>) => unknown): unknown;
  off<Name extends EventName>(name: Name, listener: (event: AgentEvent<Name>) => unknown): unknown;
}

/** An agent, or the result of `createEvents()`, which any number of agents and parts can share. */
export type EventSource = Events | Listenable;

/** Listeners that have been added to a source. */
export interface Subscription {
  /** Removes them. */
  stop(): void;
}

type Listeners = { [Name in EventName]?: (event: AgentEvent<Name>) => void };

export function listen(call: string, source: EventSource, listeners: Listeners): Subscription {
  if (!hasMethod(source, 'on') || !hasMethod(source, 'off'))
    throw new ConfigError(`${call} takes an agent, or the result of createEvents(), as its first argument.`);
  const entries = Object.entries(listeners) as Array<[EventName, (event: AgentEvent) => void]>;
  const emitter = source as Listenable;
  for (const [name, listener] of entries) emitter.on(name, listener);
  return {
    stop() {
      for (const [name, listener] of entries) emitter.off(name, listener);
    },
  };
}
