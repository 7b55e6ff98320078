// The part of node-llama-cpp that is used. It is an optional package, so its own types may be missing.
import { ConfigError, causeOf, codeOf } from '../../core/errors.ts';

export interface Runtime {
  getLlama(options: { build: 'never'; logLevel: 'error'; progressLogs: false }): Promise<Llama>;
  resolveModelFile(uri: string, options: DownloadOptions): Promise<string>;
  resolveChatWrapper(model: Weights): ChatWrapper;
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: object }) => object;
}

interface DownloadOptions {
  directory: string;
  cli: false;
  signal?: AbortSignal;
  onProgress(status: { totalSize: number; downloadedSize: number }): void;
}

export interface Llama {
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: { modelPath: string }): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<object>;
  dispose(): Promise<void>;
}

export interface Weights {
  tokenizer: unknown;
  detokenize(tokens: number[]): string;
  isEogToken(token: number): boolean;
  createContext(options: { contextSize: { max: number } }): Promise<{ getSequence(): Sequence }>;
}

export interface Sequence {
  contextSize: number;
  nextTokenIndex: number;
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  evaluate(tokens: number[], options: { temperature: number; grammarEvaluationState?: object }): AsyncIterable<number>;
}

export type ChatTurn = { type: 'system' | 'user'; text: string } | { type: 'model'; response: string[] };

export interface ChatWrapper {
  generateContextState(options: { chatHistory: ChatTurn[] }): {
    contextText: { tokenize(tokenizer: unknown): number[] };
  };
}

/** In a variable, so that no bundler goes looking for it. */
const PACKAGE = 'node-llama-cpp';

export async function importRuntime(): Promise<Runtime> {
  try {
    return await import(PACKAGE);
  } catch (cause) {
    const missing = codeOf(cause) === 'ERR_MODULE_NOT_FOUND';
    const problem = missing ? 'is not installed' : `did not load (${causeOf(cause)})`;
    throw new ConfigError(`local needs ${PACKAGE}, which ${problem}. Run "npm install ${PACKAGE}".`, { cause });
  }
}
