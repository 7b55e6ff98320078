import { z } from 'zod';
import { ActionSpace } from '../actions/action-space.ts';
import { toJsonSchema } from '../actions/json-schema.ts';
import { parseOutput } from '../actions/output.ts';
import { abortable, checkSignal } from '../core/deadline.ts';
import { isKind, messageOf, TabwrightError } from '../core/errors.ts';
import { type Events, report } from '../core/events.ts';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { aFunction, anEmitter, checkOptions, objectWith } from '../core/options.ts';
import type { DecideContext, Planner } from '../core/planner.ts';
import type { Decision } from '../core/step.ts';
import { clip } from '../core/text.ts';
import { estimateTokens } from '../core/tokens.ts';
import { type ModelSpec, toModel } from '../providers/resolve.ts';
import { defaultPrompt, type Prompt, today } from './prompt.ts';
import { jsonValuesIn, parseDecision } from './reply.ts';

export interface InferenceOptions {
  actions?: ActionSpace;
  events?: Events;
  /** Your own standing instructions, added to the system prompt. */
  instructions?: string;
  /** Builds the whole prompt in place of the default. */
  prompt?: Prompt;
}

export const inferenceOptions = z.strictObject({
  actions: objectWith('parse', 'an ActionSpace').optional(),
  events: anEmitter.optional(),
  instructions: z.string().optional(),
  prompt: aFunction.optional(),
});

/** The run that a model call belongs to. */
export type CallContext = Pick<DecideContext, 'signal' | 'meter' | 'runId' | 'purpose'>;

export interface Question<Schema> {
  system: string;
  text: string;
  schema: Schema;
  /** A simple check, which a fast model can answer. */
  quick?: boolean;
}

/** An invalid reply goes back to the model with the reason, until it has had this many goes. */
const ATTEMPTS = 3;
/** Offered only when the context asks for them by name. */
const WITHHELD = ['screenshot', 'script'];

/** The planner that asks a language model. */
export class Inference implements Planner {
  readonly #model: Model;
  readonly #options: InferenceOptions;

  constructor(model: ModelSpec, options: InferenceOptions = {}) {
    checkOptions('new Inference', inferenceOptions, options);
    this.#model = toModel(model);
    this.#options = options;
  }

  /** Asks the model what to do next. Throws an error of kind `model` when it fails or gives no valid reply. */
  async decide(context: DecideContext): Promise<Decision> {
    const { actions: all = new ActionSpace(), instructions, prompt = defaultPrompt, events } = this.#options;
    const actions = all.only(context.commands ?? all.names.filter((name) => !WITHHELD.includes(name)));
    const request = {
      ...prompt({ ...context, actions, instructions, today: today() }),
      schema: actions.jsonSchema({ output: context.output }),
    };
    const decision = await this.#converse(request, context, (text) => parseDecision(text, actions, context.output));
    if (!context.runId) report(events, { type: 'decision', decision });
    return decision;
  }

  /** @internal Puts one question to the model, outside the loop, and returns an answer that fits `schema`. */
  ask<Schema extends z.ZodObject>(
    { system, text, schema }: Question<Schema>,
    context: CallContext,
  ): Promise<z.output<Schema>> {
    const request = { system, messages: [said('user', text)], schema: toJsonSchema(schema) };
    return this.#converse(request, context, (reply) => parseOutput(schema, jsonValuesIn(reply).at(-1)));
  }

  async #converse<T>(request: ModelRequest, context: CallContext, read: (text: string) => T): Promise<T> {
    let correction: Message[] = [];
    for (let attempt = 1; ; attempt++) {
      const reply = await this.#generate(
        { ...request, messages: [...request.messages, ...correction], signal: context.signal },
        context,
      );
      if (reply.stop === 'refusal')
        throw new TabwrightError('model', `${this.#model.id} refused: ${clip(reply.text, 300)}`);
      try {
        if (reply.stop === 'length') throw new TabwrightError('invalid', 'The reply was cut off. Give a shorter one.');
        return read(reply.text);
      } catch (error) {
        if (!isKind(error, 'invalid')) throw error;
        if (attempt === ATTEMPTS)
          throw new TabwrightError(
            'model',
            `${this.#model.id} gave no valid reply in ${ATTEMPTS} tries. The last: ${error.message}`,
          );
        correction = [
          said('assistant', clip(reply.text, 2_000) || '(nothing)'),
          said('user', `Nothing was done. ${error.message}`),
        ];
      }
    }
  }

  /** It holds nothing open; every part can be closed alike. */
  async close(): Promise<void> {}

  async #generate(request: ModelRequest, { meter, runId }: CallContext): Promise<ModelReply> {
    checkSignal(request.signal);
    const started = performance.now();
    const reply = await abortable(this.#model.generate(request), request.signal).catch((cause) => {
      throw cause instanceof TabwrightError
        ? cause
        : new TabwrightError('model', `${this.#model.id} failed: ${messageOf(cause)}`, { cause });
    });
    const prompt = request.messages
      .flatMap(({ content }) => content.flatMap((part) => (part.type === 'text' ? [part.text] : [])))
      .join('\n\n');
    const usage = reply.usage ?? {
      inputTokens: estimateTokens(request.system + prompt),
      outputTokens: estimateTokens(reply.text),
    };
    meter?.record(usage);
    const durationMs = Math.round(performance.now() - started);
    report(this.#options.events, {
      type: 'model',
      ...(runId && { runId }),
      model: this.#model.id,
      prompt,
      reply: reply.text,
      ...usage,
      durationMs,
    });
    return reply;
  }
}

function said(role: Message['role'], text: string): Message {
  return { role, content: [{ type: 'text', text }] };
}
