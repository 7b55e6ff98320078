import { z } from 'zod';
import { ConfigError, messageOf } from '../core/errors.ts';
import { checkOptions, objectWith } from '../core/options.ts';
import type { Run } from '../core/run.ts';
import { commandOf } from './command.ts';
import { CONTENT_TYPE, Metric } from './prometheus.ts';
import { type EventSource, listen, type Subscription } from './source.ts';

export interface MetricsOptions {
  /** A prom-client registry of yours, to serve these beside your own metrics. */
  registry?: { registerMetric(metric: never): unknown; removeSingleMetric(name: string): unknown };
}

/** Counts that are kept in memory until something asks for them. */
export interface Metrics extends Subscription {
  /** The value for a `Content-Type` header. */
  readonly contentType: string;
  /** The metrics in Prometheus's text format. */
  text(): Promise<string>;
  /** Sets every count back to zero. */
  reset(): void;
}

const metricsOptions = z.strictObject({ registry: objectWith('registerMetric', 'a prom-client registry').optional() });

/** Counts runs, actions, tokens and cost. It opens no port: serve `text()` yourself, or give it your registry. */
export function prometheusMetrics(source: EventSource, options: MetricsOptions = {}): Metrics {
  checkOptions('prometheusMetrics', metricsOptions, options);
  return countEvents(source, options);
}

/** Those metrics, without the runs that `ignores` picks as they end. */
export function countEvents(source: EventSource, options: MetricsOptions & { ignores?(run: Run): boolean }): Metrics {
  const own: Metric[] = [];
  const metric = (type: Metric['type'], name: string, help: string, base?: () => number): Metric => {
    const made = new Metric(type, `tabwright_${name}`, help, base);
    own.push(made);
    return made;
  };

  const started = new Map<string | undefined, number>();
  metric('gauge', 'runs_active', 'Runs in progress.', () => started.size);
  const runs = metric('counter', 'runs_total', 'Runs that ended or paused.');
  const runTime = metric('histogram', 'run_duration_seconds', 'Time from starting or resuming a run to its end.');
  const steps = metric('counter', 'steps_total', 'Steps, by what decided them.');
  const actions = metric('counter', 'actions_total', 'Actions. The outcome is ok, or the kind of error.');
  const actionTime = metric('histogram', 'action_duration_seconds', 'Time for an action, with its settling.');
  const calls = metric('counter', 'model_calls_total', 'Model calls that were answered.');
  const failures = metric('counter', 'model_errors_total', 'Model calls that brought no reply.');
  const callTime = metric('histogram', 'model_call_duration_seconds', 'Time for a model call.');
  const tokens = metric('counter', 'model_tokens_total', 'Tokens sent and received.');
  const cached = metric('counter', 'model_cached_tokens_total', "Input tokens read from the provider's cache.");
  const cost = metric('counter', 'model_cost_usd_total', 'Cost of the calls whose price is known.');
  const replays = metric('counter', 'replays_total', 'What became of recordings.');
  const recoveries = metric('counter', 'recoveries_total', 'Failures for which a remedy was chosen.');
  const blocked = metric('counter', 'blocked_requests_total', 'Requests that the policy stopped.', () => 0);

  const unregister = options.registry && share(own, options.registry);
  const subscription = listen('prometheusMetrics', source, {
    'run:start': ({ runId }) => started.set(runId, performance.now()),
    step: ({ step }) => steps.inc({ source: step.decision.source ?? 'planner' }),
    action({ action, result: { error, durationMs = 0 } }) {
      const command = commandOf(action, error);
      actions.inc({ command, outcome: error?.kind ?? 'ok' });
      actionTime.observe({ command }, durationMs / 1_000);
    },
    model({ model, purpose, durationMs, inputTokens, outputTokens, cachedInputTokens, costUsd }) {
      calls.inc({ model, purpose });
      callTime.observe({ model }, durationMs / 1_000);
      tokens.inc({ model, type: 'input' }, inputTokens);
      tokens.inc({ model, type: 'output' }, outputTokens);
      if (cachedInputTokens) cached.inc({ model }, cachedInputTokens);
      if (costUsd !== undefined) cost.inc({ model }, costUsd);
    },
    'model:error': ({ model, error }) => failures.inc({ model, error: error.kind }),
    replay: ({ outcome }) => replays.inc({ outcome }),
    recovery: ({ kind }) => recoveries.inc({ kind }),
    blocked: () => blocked.inc(),
    'run:end'({ runId, run }) {
      const { status, error } = run;
      const since = started.get(runId);
      started.delete(runId);
      if (options.ignores?.(run)) return;
      runs.inc({ status, error: error?.kind ?? 'none' });
      if (since !== undefined) runTime.observe({ status }, (performance.now() - since) / 1_000);
    },
  });
  return {
    contentType: CONTENT_TYPE,
    text: async () => own.map((each) => each.text()).join('\n'),
    reset() {
      for (const each of own) each.reset();
    },
    stop() {
      subscription.stop();
      unregister?.();
    },
  };
}

/** Adds our metrics to the caller's registry, and returns what takes them out again. */
function share(metrics: Metric[], theirs: NonNullable<MetricsOptions['registry']>): () => void {
  try {
    for (const metric of metrics) theirs.registerMetric(metric as never);
  } catch (cause) {
    throw new ConfigError(
      `prometheusMetrics: ${messageOf(cause)} To count several agents in one registry, give them the same events.`,
      { cause },
    );
  }
  return () => {
    for (const { name } of metrics) theirs.removeSingleMetric(name);
  };
}
