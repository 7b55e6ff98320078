export { anthropic } from './anthropic.ts';
export type { ProviderOptions } from './http.ts';
export { openaiCompatible } from './openai-compatible.ts';
