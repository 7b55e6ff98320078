import { z } from 'zod';
import { Toolbox, type ToolOptions, type ToolResult } from './toolbox.ts';

/** A tool in the shape that the Vercel AI SDK takes, from its version 5. */
export interface AiSdkTool {
  description: string;
  inputSchema: z.ZodType<Record<string, unknown>>;
  execute(input: Record<string, unknown>, options?: { abortSignal?: AbortSignal }): Promise<ToolResult>;
  /** A screenshot comes as a `content` part, which is not in this type because each version of the SDK spells it anew. */
  toModelOutput(call: ToolResult | { output: ToolResult }): { type: 'text' | 'error-text'; value: string };
}

/** Tools that share one browser. */
export interface AiSdkTools {
  /** By name, for `generateText`, `streamText` and the SDK's agents. */
  tools: Record<string, AiSdkTool>;
  /** Closes the browser. A page that the caller passed in stays open. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Each command, and `observe`, as a tool for the Vercel AI SDK. The browser starts with the first call. */
export function aiSdkTools(options: ToolOptions = {}): AiSdkTools {
  const toolbox = new Toolbox('aiSdkTools', options);
  const tools = toolbox.tools.map(({ name, description, inputSchema }): [string, AiSdkTool] => [
    name,
    {
      description,
      inputSchema: z.looseObject({}).meta(inputSchema),
      execute: (input, call) => toolbox.call(name, input, { signal: call?.abortSignal }),
      toModelOutput: toModelOutput as AiSdkTool['toModelOutput'],
    },
  ]);
  const close = (): Promise<void> => toolbox.close();
  return { tools: Object.fromEntries(tools), close, [Symbol.asyncDispose]: close };
}

/** Version 5 passes the result itself, and later ones wrap it. */
function toModelOutput(call: ToolResult | { output: ToolResult }): { type: string; value: unknown } {
  const [{ ok, text, screenshot, image = screenshot }, type] =
    'output' in call ? [call.output, 'image-data'] : [call, 'media'];
  if (!image) return { type: ok ? 'text' : 'error-text', value: text };
  const { data, mediaType } = image;
  return {
    type: 'content',
    value: [
      { type: 'text', text },
      { type, data, mediaType },
    ],
  };
}
