import { ConfigError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import { hasMethod } from '../core/options.ts';
import { closest } from '../core/text.ts';
import { type AiSdkModel, fromAiSdk } from './ai-sdk.ts';
import { anthropic } from './anthropic.ts';
import { gemini } from './gemini.ts';
import { huggingface } from './huggingface.ts';
import { local } from './local/local.ts';
import { ollama } from './ollama.ts';
import { openai } from './openai.ts';
import { openaiCompatible } from './openai-compatible.ts';

/** A model, `'provider/model-id'`, or a language model of the Vercel AI SDK. */
export type ModelSpec = Model | AiSdkModel | string;

const ADAPTERS = new Map<string, (id: string) => Model>([
  ['anthropic', anthropic],
  ['openai', openai],
  ['gemini', gemini],
  ['google', gemini],
  ['ollama', ollama],
  ['huggingface', huggingface],
  ['local', local],
  ['openai-compatible', openaiCompatible],
  ['openaiCompatible', openaiCompatible],
]);

export function toModel(spec: ModelSpec): Model {
  if (typeof spec === 'string') return fromName(spec);
  if (hasMethod(spec, 'generate')) return spec as Model;
  if (hasMethod(spec, 'doGenerate')) return fromAiSdk(spec as AiSdkModel);
  throw new ConfigError(
    "A model is 'provider/model-id', an AI SDK model, or an object with a generate method such as those in tabwright/providers.",
  );
}

function fromName(name: string): Model {
  const [provider = '', ...id] = name.split('/');
  const adapter = ADAPTERS.get(provider);
  if (adapter) return adapter(id.join('/'));
  const providers = [...ADAPTERS.keys()];
  const meant = closest(provider, providers);
  // Without a slash this may be a key, passed by mistake, so it is not repeated.
  const problem = id.length
    ? `There is no provider "${provider}".${meant ? ` Did you mean "${meant}"?` : ''}`
    : "Name a model as 'provider/model-id', such as 'anthropic/claude-sonnet-5-6'.";
  throw new ConfigError(`${problem} The providers are ${providers.join(', ')}.`);
}
