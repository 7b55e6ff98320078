export { type AiSdkTool, type AiSdkTools, aiSdkTools } from './ai-sdk-tools.ts';
export type { McpHttpOptions } from './http.ts';
export { type McpOptions, type McpService, serveMcp } from './serve.ts';
export type { ToolOptions, ToolResult } from './toolbox.ts';
