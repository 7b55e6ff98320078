export type JsonSchema = Record<string, unknown>;

export interface TextPart {
  type: 'text';
  text: string;
}

export interface ImagePart {
  type: 'image';
  /** Base64. */
  data: string;
  mediaType: string;
}

/** A function that a model may call. */
export interface Tool {
  name: string;
  description: string;
  /** Of its input, which is an object. The API need not enforce it. */
  schema: JsonSchema;
}

/** A model's call of a tool. */
export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it: an object, or else the text that should have been one. */
  input: unknown;
}

/** The answer to the call with this `id`. */
export interface ToolCallResult {
  id: string;
  name: string;
  text: string;
  failed?: boolean;
}

/** A reply in its API's own form, with the reasoning and signatures that must go back unchanged. */
export interface NativeReply {
  /** The model that wrote it. Any other is sent the message's text and calls instead. */
  source: string;
  parts: unknown[];
}

/** One turn. Only a model that `takesTools` is sent the optional fields, and then `content` may be empty. */
export interface Message {
  role: 'user' | 'assistant';
  content: Array<TextPart | ImagePart>;
  /** The assistant's calls, which come after its `content`. */
  calls?: ToolCall[];
  /** One for each call of the message before, in the same order. They come before `content`. */
  results?: ToolCallResult[];
  native?: NativeReply;
}

export interface ModelRequest {
  system: string;
  messages: Message[];
  /** The shape that the reply must have. */
  schema?: JsonSchema;
  /** In place of `schema`. The next request will extend this one, so all of it is worth caching. */
  tools?: Tool[];
  maxOutputTokens?: number;
  signal?: AbortSignal;
  /**
   * To be told of an attempt that may be billed although its reply is not used: one that timed out, whose usage is
   * unknown, or one that was refused. It throws when the run's limits leave no room for another.
   */
  onDiscarded?(attempt: { model: string; usage?: ModelUsage }): Promise<void>;
}

/** The tokens of one call. */
export interface ModelUsage {
  /** All of the input, whether cached or not. */
  inputTokens: number;
  /** Reasoning included. */
  outputTokens: number;
  /** The part of `inputTokens` that was read from the provider's cache. */
  cachedInputTokens?: number;
  /** The part of `inputTokens` that was written to the provider's cache. */
  cacheWriteTokens?: number;
}

/** US dollars for a million tokens. */
export interface Price {
  inputPerMillion: number;
  outputPerMillion: number;
  /** By default, as other input. */
  cachedInputPerMillion?: number;
  /** By default, as other input. */
  cacheWritePerMillion?: number;
}

export interface ModelReply {
  text: string;
  calls?: ToolCall[];
  native?: NativeReply;
  usage?: ModelUsage;
  /** `length` is the cap on the reply; `overflow` is the model's context, so a shorter request may fare better. */
  stop?: 'end' | 'length' | 'overflow' | 'refusal';
  /** The id of the model that answered, when that was one of the `fallbacks`. */
  model?: string;
}

/** A language model. Implement this to bring any provider. */
export interface Model {
  readonly id: string;
  /** Such as `anthropic`; it tells apart the prices of one model at different hosts. */
  readonly provider?: string;
  readonly price?: Price;
  /** The models that `generate` turns to when this one fails. They are listed so that their replies can be priced. */
  readonly fallbacks?: readonly Model[];
  /** It handles a request's `tools`, so a run is one growing conversation rather than a prompt for each step. */
  readonly takesTools?: boolean;
  /** The most that a request and its reply may hold, where that is little. */
  readonly contextTokens?: number;
  /** The cap on a reply, reasoning included, when a run's limits call for one and leave room. Default 8,192. */
  readonly replyTokens?: number;
  /** What it is asked to count a point in: the image's pixels (the default), or thousandths of its width and height. */
  readonly points?: 'pixels' | 'thousandths';
  generate(request: ModelRequest): Promise<ModelReply>;
}
