export { type Logger, type LogOptions, logEvents } from './logs.ts';
export { type Metrics, type MetricsOptions, prometheusMetrics } from './metrics.ts';
export type { EventSource, Subscription } from './source.ts';
export { type TraceOptions, traceEvents } from './spans.ts';
