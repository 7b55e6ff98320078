export { type AiSdkTool, type AiSdkTools, aiSdkTools } from './ai-sdk-tools.ts';
export { type McpService, serveMcp } from './serve.ts';
export type { ToolOptions, ToolResult } from './toolbox.ts';
