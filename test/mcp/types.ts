// Compiles only if each version of the SDK takes the tools as they are typed.
import type { ToolSet as V7 } from 'ai';
import type { ToolSet as V5 } from 'ai-v5';
import type { ToolSet as V6 } from 'ai-v6';
import { aiSdkTools } from '../../src/integrations/mcp/index.ts';

const { tools } = aiSdkTools();
export const accepted: [V5, V6, V7] = [tools, tools, tools];
