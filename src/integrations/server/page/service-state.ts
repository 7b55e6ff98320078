// What the page knows of the service, as a function of the events that it has heard.
import type { Screenshot } from '../../../core/observation.ts';
import type { Step } from '../../../core/step.ts';
import type { ServiceEvent } from '../event-feed.ts';
import type { Status } from '../schemas.ts';

/** A run as far as it has got. */
export interface RunProgress {
  goal: string;
  done: Step[];
  current?: Step;
  costUsd?: number;
  /** The page since `current` was observed, if it was pictured again. */
  screenshot?: Screenshot;
  /** Why it could not start. */
  rejection?: string;
}

export interface ServiceState {
  /** Absent until the service has answered. */
  status?: Status;
  isLost?: boolean;
  /** Rises whenever what is stored may have changed. */
  revision: number;
  /** The runs in progress and the last few before them, by id, so that one stays in view until its record is loaded. */
  runs: Record<string, RunProgress>;
}

const MOST_ENDED_RUNS = 3;

export function nextState(state: ServiceState, event: ServiceEvent | { type: 'lost' }): ServiceState {
  if (event.type === 'lost') return { ...state, isLost: true };
  if (event.type === 'status') {
    const { status } = event;
    // A new connection tells each run in progress again from its start.
    const known = state.isLost ? {} : state.runs;
    const ended = Object.entries(known).filter(([id]) => !status.runs.some((run) => run.id === id));
    const active = status.runs.map(({ id, goal }) => [id, known[id] ?? { goal, done: [] }] as const);
    return {
      status,
      revision: state.revision + 1,
      runs: Object.fromEntries([...ended.slice(-MOST_ENDED_RUNS), ...active]),
    };
  }
  const { runId = '' } = event;
  const run = state.runs[runId];
  return run ? { ...state, runs: { ...state.runs, [runId]: { ...run, ...changesBy(event, run) } } } : state;
}

function changesBy(event: ServiceEvent, { done, current, screenshot, costUsd = 0 }: RunProgress): Partial<RunProgress> {
  switch (event.type) {
    case 'run:start':
      return { goal: event.goal, rejection: undefined };
    case 'resumed':
    case 'run:end':
      return { goal: event.run.goal, done: event.run.steps, costUsd: event.run.usage.costUsd, current: undefined };
    case 'screenshot':
      return { screenshot: event.screenshot };
    case 'observation':
      return {
        current: { observation: event.observation, decision: { actions: [] }, results: [], screenshot },
        screenshot: undefined,
      };
    case 'model':
      return event.costUsd === undefined ? {} : { costUsd: costUsd + event.costUsd };
    case 'decision':
      return { current: current && { ...current, decision: event.decision } };
    case 'action': {
      // A script's own actions are reported too, and are not the step's.
      const expected = current?.decision.actions[current.results.length]?.command;
      const isOwn = expected === event.action.command || (event.result.edited && expected !== 'script');
      return current && isOwn ? { current: { ...current, results: [...current.results, event.result] } } : {};
    }
    case 'step':
      return { done: [...done.slice(0, event.index), event.step], current: undefined, screenshot: undefined };
    case 'rejected':
      return { rejection: event.error.message, current: undefined };
    default:
      return {};
  }
}
