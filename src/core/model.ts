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

export interface ModelReply {
  text: string;
  usage?: { inputTokens: number; outputTokens: number };
  stop?: 'end' | 'length' | 'refusal';
}

/** A language model. Implement this to bring any provider. */
export interface Model {
  readonly id: string;
  generate(request: ModelRequest): Promise<ModelReply>;
}
