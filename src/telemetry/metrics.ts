import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { z } from 'zod';
import { ConfigError, messageOf } from '../core/errors.ts';
import { checkOptions, objectWith } from '../core/options.ts';
import { commandOf } from './command.ts';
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

const SECONDS = [0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

/** Counts runs, actions, tokens and cost. It opens no port: serve `text()` yourself, or give it your registry. */
export function prometheusMetrics(source: EventSource, options: MetricsOptions = {}): Metrics {
  checkOptions('prometheusMetrics', metricsOptions, options);
  const own = new Registry();
  const about = (name: string, help: string, ...labelNames: string[]): ConstructorParameters<typeof Counter>[0] => ({
    name: `tabwright_${name}`,
    help,
    labelNames,
    registers: [own],
  });
  const counter = (...what: Parameters<typeof about>): Counter => new Counter(about(...what));
  const seconds = (...what: Parameters<typeof about>): Histogram =>
    new Histogram({ ...about(...what), collect: undefined, buckets: SECONDS });

  const started = new Map<string | undefined, number>();
  const active: Gauge = new Gauge({
    ...about('runs_active', 'Runs in progress.'),
    collect: () => active.set(started.size),
  });
  const runs = counter('runs_total', 'Runs that ended or paused.', 'status', 'error');
  const runTime = seconds('run_duration_seconds', 'Time from starting or resuming a run to its end.', 'status');
  const steps = counter('steps_total', 'Steps, by what decided them.', 'source');
  const actions = counter('actions_total', 'Actions. The outcome is ok, or the kind of error.', 'command', 'outcome');
  const actionTime = seconds('action_duration_seconds', 'Time for an action, with its settling.', 'command');
  const calls = counter('model_calls_total', 'Model calls that were answered.', 'model', 'purpose');
  const failures = counter('model_errors_total', 'Model calls that brought no reply.', 'model', 'error');
  const callTime = seconds('model_call_duration_seconds', 'Time for a model call.', 'model');
  const tokens = counter('model_tokens_total', 'Tokens sent and received.', 'model', 'type');
  const cached = counter('model_cached_tokens_total', "Input tokens read from the provider's cache.", 'model');
  const cost = counter('model_cost_usd_total', 'Cost of the calls whose price is known.', 'model');
  const replays = counter('replays_total', 'What became of recordings.', 'outcome');
  const recoveries = counter('recoveries_total', 'Failures for which a remedy was chosen.', 'kind');
  const blocked = counter('blocked_requests_total', 'Requests that the policy stopped.');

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
    'run:end'({ runId, run: { status, error } }) {
      const since = started.get(runId);
      started.delete(runId);
      runs.inc({ status, error: error?.kind ?? 'none' });
      if (since !== undefined) runTime.observe({ status }, (performance.now() - since) / 1_000);
    },
  });
  return {
    contentType: own.contentType,
    text: () => own.metrics(),
    reset: () => own.resetMetrics(),
    stop() {
      subscription.stop();
      unregister?.();
    },
  };
}

/** Adds our metrics to the caller's registry, and returns what takes them out again. */
function share(own: Registry, theirs: NonNullable<MetricsOptions['registry']>): () => void {
  const metrics = own.getMetricsAsArray();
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
