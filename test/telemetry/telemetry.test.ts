import { SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import pino from 'pino';
import { Histogram, Registry } from 'prom-client';
import { type AgentEvent, createAgent, createEvents } from 'tabwright';
import { logEvents, prometheusMetrics, traceEvents } from 'tabwright/telemetry';
import { scriptedModel } from 'tabwright/testing';
import { expect, it, onTestFinished } from 'vitest';
import { emit } from '../../src/core/events.ts';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

function logged() {
  const lines: Array<Record<string, unknown>> = [];
  return { lines, logger: pino({ level: 'debug' }, { write: (line) => lines.push(JSON.parse(line)) }) };
}

function traced() {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  return { provider, tracer: provider.getTracer('test'), spans: () => exporter.getFinishedSpans() };
}

const call = (runId: string, provider?: string) =>
  ({
    type: 'model',
    runId,
    provider,
    model: 'm',
    purpose: 'steps',
    inputTokens: 5,
    outputTokens: 1,
    durationMs: 2_000,
    prompt: '',
    reply: '',
  }) as AgentEvent;

it('logs, traces and counts a real run, with its content only on request and its secrets never', async () => {
  const { url } = await serve({ '/': '<h1>Private page</h1><label>Code <input></label>' });
  const said = (...actions: object[]) => ({
    text: JSON.stringify({ actions }),
    usage: { inputTokens: 900, outputTokens: 100 },
  });
  const model = scriptedModel(
    [
      said({ command: 'type', target: 'Code', text: '{{code}}' }, { command: 'click', target: 'Private button' }),
      said({ command: 'finish', status: 'succeeded', message: 'Private answer' }),
    ],
    { price: { inputPerMillion: 10, outputPerMillion: 10 } },
  );
  const secrets = { code: { value: 'hunter-42', origins: [url] } };
  const agent = createAgent({ page: await newPage(), model, secrets, recovery: false });
  onTestFinished(() => agent.close());
  const [plainLog, fullLog, plainTrace, fullTrace, registry] = [logged(), logged(), traced(), traced(), new Registry()];
  logEvents(agent, plainLog.logger);
  logEvents(agent, fullLog.logger, { content: true });
  traceEvents(agent, { tracer: plainTrace.tracer });
  traceEvents(agent, { tracer: fullTrace.tracer, content: true });
  const metrics = prometheusMetrics(agent, { registry });
  const run = await agent.run('Private goal', { url });

  expect(plainLog.lines.every(({ runId }) => runId === run.id)).toBe(true);
  expect(plainLog.lines).toContainEqual(
    expect.objectContaining({ level: 40, command: 'click', errorKind: 'not_found' }),
  );
  expect(plainLog.lines.at(-1)).toMatchObject({ msg: 'run succeeded', steps: 2, usage: { inputTokens: 1_800 } });

  const spans = plainTrace.spans();
  const root = spans.at(-1);
  expect(spans.map(({ name }) => name)).toEqual([
    'execute_tool navigate',
    'chat scripted',
    'execute_tool type',
    'execute_tool click',
    'chat scripted',
    'execute_tool finish',
    'invoke_agent tabwright',
  ]);
  for (const span of spans.slice(0, -1)) expect(span.parentSpanContext?.spanId).toBe(root?.spanContext().spanId);
  expect(spans[1]).toMatchObject({
    kind: SpanKind.CLIENT,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'scripted',
      'gen_ai.usage.input_tokens': 900,
    },
  });
  expect(spans[3]).toMatchObject({ status: { code: SpanStatusCode.ERROR }, attributes: { 'error.type': 'not_found' } });
  expect(root?.attributes).toMatchObject({ 'gen_ai.conversation.id': run.id, 'gen_ai.usage.output_tokens': 200 });

  const text = await registry.metrics();
  expect(text).toBe(await metrics.text());
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'tabwright_runs_total{status="succeeded",error="none"} 1',
      'tabwright_runs_active 0',
      'tabwright_actions_total{command="click",outcome="not_found"} 1',
      'tabwright_model_cost_usd_total{model="scripted"} 0.02',
      'tabwright_model_call_duration_seconds_count{model="scripted"} 2',
    ]),
  );

  const told = ({ spans }: typeof plainTrace) =>
    spans().map(({ attributes, status, events }) => [attributes, status, events]);
  expect(JSON.stringify([plainLog.lines, told(plainTrace), text])).not.toMatch(/Private|hunter-42|127\.0\.0\.1/);
  for (const full of [fullLog.lines, told(fullTrace)].map((each) => JSON.stringify(each))) {
    expect(full).toMatch(/Private page.*Private answer/);
    expect(full).not.toContain('hunter-42');
  }
});

it('logs, traces and counts a model call that fails', async () => {
  await using agent = createAgent({ page: await newPage(), model: scriptedModel([new Error('Private outage')]) });
  const [{ lines, logger }, { tracer, spans }, metrics] = [logged(), traced(), prometheusMetrics(agent)];
  logEvents(agent, logger);
  traceEvents(agent, { tracer });
  await agent.run('Look');

  expect(lines).toContainEqual(expect.objectContaining({ level: 40, msg: 'model failed', model: 'scripted' }));
  expect(spans()[0]).toMatchObject({
    name: 'chat scripted',
    status: { code: SpanStatusCode.ERROR },
    attributes: { 'error.type': 'model' },
  });
  expect(await metrics.text()).toContain('tabwright_model_errors_total{model="scripted",error="model"} 1');
  expect(JSON.stringify([lines, spans()[0].status])).not.toContain('Private');
});

it("keeps apart the spans of runs that share an emitter, and uses the application's provider by default", () => {
  const [events, { provider, spans }] = [createEvents(), traced()];
  trace.setGlobalTracerProvider(provider);
  onTestFinished(() => trace.disable());
  const tracing = traceEvents(events);
  for (const runId of ['a', 'b']) emit(events, { type: 'run:start', runId, goal: '' });
  emit(events, call('b', 'google'));
  emit(events, call('a'));
  tracing.stop();
  emit(events, call('a'));

  const [chatB, chatA, runA, runB, ...rest] = spans();
  expect([chatA, chatB].map((span) => span?.parentSpanContext?.spanId)).toEqual(
    [runA, runB].map((span) => span?.spanContext().spanId),
  );
  expect(chatB?.attributes['gen_ai.provider.name']).toBe('gcp.gemini');
  expect(chatB?.duration[0]).toBeGreaterThanOrEqual(1);
  expect(rest).toEqual([]);
});

it('gives made-up commands one series between them, and can be reset and stopped', async () => {
  const [events, registry] = [createEvents(), new Registry()];
  const metrics = prometheusMetrics(events, { registry });
  const result = { ok: false, message: '', pageChanged: false, error: { kind: 'invalid', message: '' } } as const;
  for (const command of ['fly', 'swim']) emit(events, { type: 'action', action: { command }, result });
  expect(await metrics.text()).toContain('tabwright_actions_total{command="other",outcome="invalid"} 2');
  expect(() => prometheusMetrics(events, { registry })).toThrow('give them the same events');
  metrics.reset();
  metrics.stop();
  emit(events, call('a'));
  expect(await metrics.text()).not.toMatch(/command=|model=/);
  expect(registry.getMetricsAsArray()).toEqual([]);
});

it('writes awkward labels and histograms as prom-client does', async () => {
  const [events, theirs] = [createEvents(), new Registry()];
  const metrics = prometheusMetrics(events);
  const [name, buckets] = [
    'tabwright_model_call_duration_seconds',
    [0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300],
  ];
  const histogram = new Histogram({
    name,
    help: 'Time for a model call.',
    labelNames: ['model'],
    buckets,
    registers: [theirs],
  });
  for (const [model, durationMs] of [
    ['a"b\\c\nd', 250],
    ['plain', 400_000],
    ['plain', 7],
  ] as const) {
    emit(events, { ...call('a'), model, durationMs });
    histogram.observe({ model }, durationMs / 1_000);
  }
  expect(await metrics.text()).toContain(await theirs.metrics());
  expect(await metrics.text()).toContain('\ntabwright_blocked_requests_total 0\n');
  expect(metrics.contentType).toBe(theirs.contentType);
});

it('says what is wrong with a call', () => {
  expect(() => logEvents(createEvents(), {} as never)).toThrow('takes a logger');
  expect(() => traceEvents({} as never)).toThrow('takes an agent');
  expect(() => traceEvents(createEvents(), { tracr: 1 } as never)).toThrow('did you mean "tracer"');
});

it("names clouds, the cache's tokens and the end of a reply as the conventions do", () => {
  const [events, { tracer, spans }] = [createEvents(), traced()];
  traceEvents(events, { tracer, content: true });
  emit(events, { type: 'run:start', runId: 'r', goal: '' });
  emit(events, { ...call('r', 'amazon-bedrock'), cacheWriteTokens: 4, stop: 'length' } as AgentEvent);
  emit(events, { ...call('r', 'google-vertex'), stop: 'calls' } as AgentEvent);
  const run = { status: 'failed', steps: [], message: '', error: { kind: 'goal', message: '' } };
  emit(events, { type: 'run:end', runId: 'r', run } as unknown as AgentEvent);
  const [bedrock, vertex, agent] = spans().map(({ attributes }) => attributes);
  expect(bedrock).toMatchObject({
    'gen_ai.provider.name': 'aws.bedrock',
    'gen_ai.usage.cache_write.input_tokens': 4,
    'gen_ai.output.messages': expect.stringContaining('"finish_reason":"length"'),
  });
  expect(vertex).toMatchObject({
    'gen_ai.provider.name': 'gcp.vertex_ai',
    'gen_ai.response.finish_reasons': ['tool_call'],
  });
  expect(Object.keys(agent).filter((name) => name.includes('cache'))).toEqual([]);
  expect(agent['gen_ai.output.messages']).toContain('"finish_reason":"error"');
});
