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

export interface Message {
  role: 'user' | 'assistant';
  content: Array<TextPart | ImagePart>;
}

export interface ModelRequest {
  system: string;
  messages: Message[];
  /** The shape that the reply must have. */
  schema?: JsonSchema;
  maxOutputTokens?: number;
  signal?: AbortSignal;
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
  usage?: ModelUsage;
  stop?: 'end' | 'length' | 'refusal';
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
  generate(request: ModelRequest): Promise<ModelReply>;
}
