import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { checkSignal } from '../../core/deadline.ts';
import { ConfigError, causeOf } from '../../core/errors.ts';
import type { JsonSchema, ModelReply, ModelRequest } from '../../core/model.ts';
import { ProviderError } from '../provider-error.ts';
import { cacheUsage, textOf } from '../wire.ts';
import { toGbnf } from './gbnf.ts';
import type { ChatTurn, ChatWrapper, Llama, Runtime, Sequence, Weights } from './runtime.ts';

export interface EngineOptions {
  /** The most that a prompt and its reply may hold. Default 16,384, or less if the model or the memory allows less. */
  contextTokens?: number;
  /** By default, one for each core, as long as that leaves one to the browser. */
  threads?: number;
  /** Default 0. */
  temperature?: number;
}

interface LoadedModel {
  runtime: Runtime;
  llama: Llama;
  weights: Weights;
  sequence: Sequence;
  chat: ChatWrapper;
  temperature: number;
}

/** A small model can repeat itself until the context is full. */
const DEFAULT_REPLY_TOKENS = 2_048;

/** A model in memory. It answers one request at a time, and reuses what a prompt shares with the one before. */
export class Engine {
  readonly #inTurn = pLimit(1);

  static async load(runtime: Runtime, file: string, options: EngineOptions): Promise<Engine> {
    const { contextTokens = 16_384, threads, temperature = 0 } = options;
    const llama = await runtime.getLlama({ build: 'never', logLevel: 'error', progressLogs: false }).catch((cause) => {
      const fix = 'Install node-llama-cpp with its optional packages, or serve the model with Ollama.';
      throw new ConfigError(`local: llama.cpp did not start (${causeOf(cause)}). ${fix}`, { cause });
    });
    // The runtime's default is four or more. Threads spin as they wait for each other, so one too many is ruinous.
    llama.maxThreads = threads ?? Math.max(1, Math.min(llama.cpuMathCores, availableParallelism() - 1));
    try {
      const weights = await llama.loadModel({ modelPath: file });
      const sequence = (await weights.createContext({ contextSize: { max: contextTokens } })).getSequence();
      return new Engine({ runtime, llama, weights, sequence, chat: runtime.resolveChatWrapper(weights), temperature });
    } catch (cause) {
      await llama.dispose();
      const fix = 'It must be a whole GGUF file of a chat model that fits in memory.';
      throw new ConfigError(`local: ${file} did not load (${causeOf(cause)}). ${fix}`, { cause });
    }
  }

  private constructor(private readonly parts: LoadedModel) {}

  answer(request: ModelRequest): Promise<ModelReply> {
    return this.#inTurn(() => this.#answer(request));
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.parts.llama.dispose());
  }

  async #answer(request: ModelRequest): Promise<ModelReply> {
    const { weights, sequence, chat, temperature } = this.parts;
    const { schema, signal, maxOutputTokens = DEFAULT_REPLY_TOKENS } = request;
    checkSignal(signal);
    const prompt = chat.generateContextState({ chatHistory: turnsOf(request) }).contextText.tokenize(weights.tokenizer);
    // In a full context, the runtime would silently drop the start of the prompt.
    const room = Math.min(maxOutputTokens, sequence.contextSize - prompt.length - 1);
    if (room < 1) {
      throw new ProviderError(
        `The prompt has ${prompt.length} tokens and the model's context holds ${sequence.contextSize}. Raise contextTokens, or lower the perception's maxTokens.`,
        'shorten',
      );
    }

    // The last token is always evaluated afresh, since the reply starts from its logits.
    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    const cached = sequence.nextTokenIndex;
    const grammarEvaluationState = schema && (await this.#constraint(schema));
    const reply: number[] = [];
    for await (const token of sequence.evaluate(prompt.slice(cached), { temperature, grammarEvaluationState })) {
      checkSignal(signal);
      if (weights.isEogToken(token) || reply.push(token) === room) break;
    }
    return {
      text: weights.detokenize(reply),
      usage: { inputTokens: prompt.length, outputTokens: reply.length, ...cacheUsage(cached) },
      stop: reply.length === room ? 'length' : 'end',
    };
  }

  async #constraint(schema: JsonSchema): Promise<object> {
    const { runtime, llama, weights } = this.parts;
    const grammar = await llama.createGrammar({ grammar: toGbnf(schema) });
    return new runtime.LlamaGrammarEvaluationState({ model: weights, grammar });
  }
}

function turnsOf({ system, messages }: ModelRequest): ChatTurn[] {
  const turns = messages.map((message): ChatTurn => {
    if (message.content.some(({ type }) => type === 'image'))
      throw new ProviderError("A local model takes no images. Set vision: 'never', or add a vision model.", 'simplify');
    const text = textOf(message);
    return message.role === 'user' ? { type: 'user', text } : { type: 'model', response: [text] };
  });
  return [...(system ? [{ type: 'system' as const, text: system }] : []), ...turns, { type: 'model', response: [] }];
}
