// Spans as OpenTelemetry's GenAI conventions name them: invoke_agent for a run, and within it chat and execute_tool.
import { type Attributes, context, type Span, SpanKind, SpanStatusCode, type Tracer, trace } from '@opentelemetry/api';
import { z } from 'zod';
import type { Failure } from '../core/errors.ts';
import type { AgentEvent } from '../core/events.ts';
import { checkOptions, objectWith } from '../core/options.ts';
import type { Spending } from '../core/usage.ts';
import { commandOf } from './command.ts';
import { type EventSource, listen, type Subscription } from './source.ts';

export interface TraceOptions {
  /** An OpenTelemetry tracer. By default, one from the provider that the application has registered, if any. */
  tracer?: { startSpan(name: string): unknown };
  /** Becomes `gen_ai.agent.name`. Default `tabwright`. */
  agentName?: string;
  /** Also record goals, prompts, replies, actions' fields and errors' messages. Off by default. */
  content?: boolean;
}

type ModelEvent = AgentEvent<'model' | 'model:error'>;

const traceOptions = z.strictObject({
  tracer: objectWith('startSpan', 'an OpenTelemetry tracer').optional(),
  agentName: z.string().min(1).optional(),
  content: z.boolean().optional(),
});

/** Where the conventions have a name of their own for a provider. */
const PROVIDERS: Record<string, string> = {
  google: 'gcp.gemini',
  'google-vertex': 'gcp.vertex_ai',
  'amazon-bedrock': 'aws.bedrock',
  bedrock: 'aws.bedrock',
  azure: 'azure.ai.openai',
  mistral: 'mistral_ai',
  xai: 'x_ai',
};

const FINISH_REASONS = {
  end: 'stop',
  calls: 'tool_call',
  length: 'length',
  overflow: 'length',
  refusal: 'content_filter',
};

/** Records a span for each run, model call and action. A run's parent is the span that is active when it starts. */
export function traceEvents(source: EventSource, options: TraceOptions = {}): Subscription {
  checkOptions('traceEvents', traceOptions, options);
  const spans = new Spans(options);
  const subscription = listen('traceEvents', source, {
    'run:start': (event) => spans.startRun(event),
    model: (event) => spans.chat(event),
    'model:error': (event) => spans.failedChat(event),
    action: (event) => spans.tool(event),
    blocked: ({ runId, reason }) => spans.note(runId, 'blocked', { reason }),
    recovery: ({ runId, kind, remedy }) => spans.note(runId, 'recovery', { 'error.type': kind, remedy }),
    replay: ({ runId, outcome }) => spans.note(runId, 'replay', { outcome }),
    'run:end': (event) => spans.endRun(event),
  });
  return {
    stop() {
      subscription.stop();
      spans.endAll();
    },
  };
}

class Spans {
  readonly #tracer: Tracer;
  readonly #runs = new Map<string | undefined, { span: Span; spent: Attributes }>();

  constructor(private readonly options: TraceOptions) {
    this.#tracer = (options.tracer as Tracer | undefined) ?? trace.getTracer('tabwright');
  }

  startRun({ runId, goal }: AgentEvent<'run:start'>): void {
    const { agentName = 'tabwright' } = this.options;
    const attributes = {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.provider.name': 'tabwright',
      'gen_ai.agent.name': agentName,
      'gen_ai.conversation.id': runId,
      ...this.#content({ 'gen_ai.input.messages': said('user', goal) }),
    };
    const span = this.#tracer.startSpan(`invoke_agent ${agentName}`, { attributes }, context.active());
    this.#runs.set(runId, { span, spent: {} });
  }

  chat(event: AgentEvent<'model'>): void {
    const { runId, prompt, reply, stop } = event;
    const usage = usageOf(event);
    this.#call(event, {
      ...usage,
      'gen_ai.usage.cache_read.input_tokens': event.cachedInputTokens,
      'gen_ai.usage.cache_write.input_tokens': event.cacheWriteTokens,
      'gen_ai.response.finish_reasons': stop && [FINISH_REASONS[stop]],
      ...this.#content({
        'gen_ai.input.messages': said('user', prompt),
        'gen_ai.output.messages': said('assistant', reply, FINISH_REASONS[stop ?? 'end']),
      }),
    }).end();

    // A resumed run's own usage includes its earlier calls, which have spans of their own.
    const run = this.#runs.get(runId);
    if (!run) return;
    run.span.setAttributes(namesOf(event));
    for (const [name, count] of Object.entries(usage))
      if (count !== undefined) run.spent[name] = Number(run.spent[name] ?? 0) + count;
  }

  failedChat(event: AgentEvent<'model:error'>): void {
    this.#end(this.#call(event), event.error);
  }

  tool({ runId, action, result }: AgentEvent<'action'>): void {
    const command = commandOf(action, result.error);
    const span = this.#past(`execute_tool ${command}`, SpanKind.INTERNAL, runId, result.durationMs ?? 0, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': command,
      'gen_ai.tool.type': 'function',
      'tabwright.submitted': result.submitted,
      ...this.#content({
        'gen_ai.tool.call.arguments': JSON.stringify(action),
        'gen_ai.tool.call.result': result.message,
      }),
    });
    this.#end(span, result.pending ? undefined : result.error);
  }

  note(runId: string | undefined, name: string, attributes: Attributes): void {
    this.#runs.get(runId)?.span.addEvent(`tabwright.${name}`, attributes);
  }

  endRun({ runId, run }: AgentEvent<'run:end'>): void {
    const { span, spent } = this.#runs.get(runId) ?? {};
    if (!span) return;
    this.#runs.delete(runId);
    span.setAttributes({
      ...spent,
      'tabwright.status': run.status,
      'tabwright.steps': run.steps.length,
      'tabwright.submitted': run.submitted,
      ...this.#content({ 'gen_ai.output.messages': said('assistant', run.message, finishReasonOf(run)) }),
    });
    this.#end(span, run.error);
  }

  endAll(): void {
    for (const { span } of this.#runs.values()) span.end();
    this.#runs.clear();
  }

  #call(event: ModelEvent, attributes: Attributes = {}): Span {
    const { runId, model, purpose, durationMs } = event;
    return this.#past(`chat ${model}`, SpanKind.CLIENT, runId, durationMs, {
      'gen_ai.operation.name': 'chat',
      'gen_ai.conversation.id': runId,
      'tabwright.purpose': purpose,
      ...namesOf(event),
      ...attributes,
    });
  }

  /** Events report what is over, so the span is dated back. */
  #past(name: string, kind: SpanKind, runId: string | undefined, durationMs: number, attributes: Attributes): Span {
    const run = this.#runs.get(runId);
    const parent = run ? trace.setSpan(context.active(), run.span) : context.active();
    return this.#tracer.startSpan(name, { kind, attributes, startTime: new Date(Date.now() - durationMs) }, parent);
  }

  #end(span: Span, error: Failure | undefined): void {
    if (error) {
      span.setAttribute('error.type', error.kind);
      span.setStatus({ code: SpanStatusCode.ERROR, message: this.options.content ? error.message : error.kind });
    }
    span.end();
  }

  #content(attributes: Attributes): Attributes {
    return this.options.content ? attributes : {};
  }
}

function namesOf({ provider = 'custom', model }: ModelEvent): Attributes {
  return { 'gen_ai.provider.name': PROVIDERS[provider] ?? provider, 'gen_ai.request.model': model };
}

/** What a run's span adds up. The conventions keep the cache's counts to the calls. */
function usageOf(call: Omit<Spending, 'calls'>): Record<string, number | undefined> {
  return {
    'gen_ai.usage.input_tokens': call.inputTokens,
    'gen_ai.usage.output_tokens': call.outputTokens,
    'tabwright.cost_usd': call.costUsd,
  };
}

function finishReasonOf({ error }: AgentEvent<'run:end'>['run']): string {
  if (error?.kind === 'limit') return 'length';
  return error && error.kind !== 'paused' ? 'error' : 'stop';
}

function said(role: 'user' | 'assistant', content: string, finishReason?: string): string {
  return JSON.stringify([{ role, parts: [{ type: 'text', content }], finish_reason: finishReason }]);
}
