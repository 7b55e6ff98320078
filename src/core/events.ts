import { EventEmitter } from 'eventemitter3';
import type { ActionResult, AnyAction, Download } from './action.ts';
import { type ErrorKind, type Failure, messageOf } from './errors.ts';
import type { ModelReply } from './model.ts';
import type { Observation } from './observation.ts';
import type { Run } from './run.ts';
import type { Decision, Step } from './step.ts';
import type { ModelCall } from './usage.ts';

/** What each event carries, beside its `type` and `runId`. */
export interface EventPayloads<Output = unknown> {
  'run:start': { goal: string };
  observation: { observation: Observation };
  /** One call to a model, with what it was sent and what it answered. `stop` is why the reply ended, where that is known. */
  model: ModelCall & {
    provider?: string;
    prompt: string;
    reply: string;
    durationMs: number;
    stop?: ModelReply['stop'] | 'calls';
  };
  /** A call to a model that brought no reply, after any retries and fallbacks. */
  'model:error': Pick<ModelCall, 'model' | 'purpose'> & { provider?: string; error: Failure; durationMs: number };
  decision: { decision: Decision };
  action: { action: AnyAction; result: ActionResult };
  download: { download: Download };
  /** The policy stopped a request. */
  blocked: { url: string; reason: string };
  checkpoint: { id: string; step: number };
  /** A failure was given a kind, and a remedy was chosen. */
  recovery: { kind: ErrorKind; confidence: number; remedy: string };
  replay: {
    recording: string;
    outcome: 'hit' | 'miss' | 'diverged' | 'saved' | 'unsaved' | 'dropped';
    reason?: string;
  };
  step: { index: number; step: Step };
  'run:end': { run: Run<Output> };
}

export type EventName = keyof EventPayloads;

/** An event: plain JSON. `runId` is absent when a part is used outside a run. */
export type AgentEvent<Name extends EventName = EventName, Output = unknown> = {
  [N in Name]: { type: N; runId?: string } & EventPayloads<Output>[N];
}[Name];

/** The emitter that all parts share. `event` hears every event. */
export type Events = EventEmitter<{ [N in EventName]: [AgentEvent<N>] } & { event: [AgentEvent] }>;

/** Makes an emitter to hand to each part. */
export function createEvents(): Events {
  return new EventEmitter();
}

/** Events only report: a listener that throws becomes a process warning, and disturbs neither the run nor its peers. */
export function emit(events: Events | undefined, event: AgentEvent): void {
  if (!events) return;
  const warn = (error: unknown): void => process.emitWarning(`A "${event.type}" listener threw: ${messageOf(error)}`);
  for (const name of [event.type, 'event'] as const) {
    for (const listener of events.listeners(name) as Array<(event: AgentEvent) => unknown>) {
      // Calling listeners one by one bypasses `emit`, so `once` registrations are removed here.
      events.removeListener(name, listener, undefined, true);
      try {
        Promise.resolve(listener(event)).catch(warn);
      } catch (error) {
        warn(error);
      }
    }
  }
}
