// Settings, as the options that the library takes.
import { z } from 'zod';
import { ActionSpace } from '../actions/action-space.ts';
import type { AgentOptions } from '../agent/create-agent.ts';
import type { BrowserOptions } from '../browser/browser-options.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { Limits } from '../core/run.ts';
import type { ExecutorOptions } from '../executor/options.ts';
import { compactPrompt } from '../inference/compact-prompt.ts';
import type { ToolOptions } from '../integrations/mcp/toolbox.ts';
import { Perception } from '../perception/perception.ts';
import { toModel } from '../providers/resolve.ts';
import type { Secrets } from '../safety/secrets.ts';
import { terminalPrompts } from '../safety/terminal.ts';
import { readJson } from './files.ts';
import type { Settings } from './settings-schema.ts';

export const NO_MODEL =
  'Name a model with --model or TABWRIGHT_MODEL, such as anthropic/claude-sonnet-5-6, openai/<id> or ollama/<id>.';

export function browserOf(settings: Settings): BrowserOptions {
  const { headed, browser, connect, storageState, userDataDir, proxy, viewport, browserArg, profile } = settings;
  const context = viewport && { viewport: { width: viewport[0], height: viewport[1] } };
  const session = { storageState, userDataDir, proxy, profile, context };
  if (connect) return { ...session, connect, headers: settings.connectHeader };
  return { ...session, headless: !headed, executablePath: browser, args: browserArg };
}

export function secretsOf({ secret = [] }: Settings): Secrets {
  const entries = secret.map(({ name, variable, origins }) => {
    const value = process.env[variable];
    if (value?.trim()) return [name, { value, origins }];
    // What does not look like a variable's name may be the secret itself, given by mistake.
    const named = /^[A-Z_]+$/.test(variable) ? `${variable}, the variable` : 'The variable';
    throw new ConfigError(`${named} for the secret {{${name}}} is not set. Set it in the environment or in .env.`);
  });
  return Object.fromEntries(entries);
}

export function executorOptionsOf(
  settings: Settings,
): Pick<ExecutorOptions, 'policy' | 'secrets' | 'actions' | 'input'> {
  const { allowedOrigins, blockedOrigins, assetOrigins, uploadDirs, downloadDir, dryRun, evaluate, input } = settings;
  return {
    policy: { allowedOrigins, blockedOrigins, assetOrigins, uploadDirs, downloadDir, dryRun },
    secrets: secretsOf(settings),
    ...(evaluate && { actions: new ActionSpace().with('evaluate') }),
    input,
  };
}

export function toolOptionsOf(settings: Settings): ToolOptions {
  const { pageTokens: maxTokens, actionTimeoutMs } = settings;
  return { ...executorOptionsOf(settings), browser: browserOf(settings), maxTokens, actionTimeoutMs };
}

/** For a way in that asks about one action at a time. */
export function confirmModeOf({ confirm, confirmWhen }: Settings): 'never' | 'risky' | 'always' {
  return (confirm ?? confirmWhen) ? (confirmWhen === 'risky' ? 'risky' : 'always') : 'never';
}

export function modelOf({
  model,
  fastModel,
  visionModel,
  codeModel,
  price,
}: Settings): Pick<AgentOptions, 'model' | 'prices'> {
  const others = Object.entries({ fast: fastModel, vision: visionModel, code: codeModel }).filter(([, name]) => name);
  if (!model && others.length) throw new ConfigError(`A ${others[0]?.[0]} model works beside a main one. ${NO_MODEL}`);
  if (!model) return {};
  const main = toModel(model);
  return {
    model: others.length ? { main, ...Object.fromEntries(others) } : main,
    ...(price && { prices: { [main.id]: { inputPerMillion: price[0], outputPerMillion: price[1] } } }),
  };
}

export function promptOf({ instructions, prompt }: Settings): Pick<AgentOptions, 'instructions' | 'prompt'> {
  return { instructions, ...(prompt === 'compact' && { prompt: compactPrompt }) };
}

/** Only the limits that were given, since an `undefined` would replace a default or a stored one. */
export function limitsOf({ maxSteps, maxTokens, maxCostUsd, timeoutMs, actionTimeoutMs }: Settings): Limits {
  const limits = { maxSteps, maxTokens, maxCostUsd, timeoutMs, actionTimeoutMs };
  return Object.fromEntries(Object.entries(limits).filter(([, limit]) => limit));
}

export function perceptionOf({ pageTokens: maxTokens }: Settings): Pick<AgentOptions, 'perception'> {
  return maxTokens ? { perception: (session) => new Perception(session, { maxTokens }) } : {};
}

/** All but the store, and the ways to reach a person. */
export function agentOptionsOf(settings: Settings): Omit<AgentOptions, 'store' | 'page'> {
  const { vision, replay, screenshots } = settings;
  return {
    ...modelOf(settings),
    ...promptOf(settings),
    ...perceptionOf(settings),
    ...executorOptionsOf(settings),
    ...(replay && { replay }),
    ...(screenshots !== undefined && { keepScreenshots: screenshots }),
    browser: browserOf(settings),
    limits: limitsOf(settings),
    vision,
  };
}

/** With the terminal for approvals, and for questions where a person is there to answer. */
export function withPrompts<Options extends Pick<AgentOptions, 'policy' | 'askUser'>>(
  options: Options,
  { confirm, confirmWhen }: Settings,
): Options {
  const prompts = terminalPrompts();
  return {
    ...options,
    ...(process.stdin.isTTY && { askUser: prompts.askUser }),
    ...((confirm ?? confirmWhen) && { policy: { ...options.policy, confirm: prompts.confirm, confirmWhen } }),
  };
}

export function outputSchemaOf({ schema: file }: Settings): z.ZodType | undefined {
  if (!file) return undefined;
  const schema = readJson(file);
  const example = 'such as {"type":"object","properties":{"price":{"type":"number"}},"required":["price"]}';
  // Any other object would be taken for the schema that accepts everything.
  if (!['type', 'anyOf', 'oneOf', 'allOf', 'enum', '$ref'].some((keyword) => keyword in Object(schema)))
    throw new ConfigError(`${file} is not a JSON Schema, ${example}.`);
  try {
    return z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema);
  } catch (cause) {
    throw new ConfigError(`${file} is not a JSON Schema that can be used (${messageOf(cause)}).`, { cause });
  }
}
