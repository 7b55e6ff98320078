import { z } from 'zod';
import { ActionSpace } from '../../actions/action-space.ts';
import { type AgentOptions, createAgent } from '../../agent/create-agent.ts';
import { type BrowserOptions, optionsOf } from '../../browser/browser-options.ts';
import { ConfigError } from '../../core/errors.ts';
import { aLimit, checkOptions } from '../../core/options.ts';
import type { Store } from '../../core/store.ts';
import { type AccessOptions, accessFrom, accessShape } from '../../http/access-control.ts';
import { toModels } from '../../inference/routing.ts';
import { toStore } from '../../store/to-store.ts';
import { aLogger, type Logger } from '../../telemetry/logs.ts';
import { MemoryHistory } from './memory-history.ts';

/** From the laxest to the strictest. */
export const CONFIRM_MODES = ['never', 'risky', 'always'] as const;
export type ConfirmMode = (typeof CONFIRM_MODES)[number];

/** An agent's options, and the service's own. Without a `store`, all is kept in memory. `keepScreenshots` is on. */
export interface ServiceOptions extends Omit<AgentOptions, 'page'>, AccessOptions {
  /** Lets callers run JavaScript in the page. Off by default. */
  evaluate?: boolean;
  /** Which of a run's actions wait for a person. A message can ask for more, never for fewer. Default `never`. */
  confirm?: ConfirmMode;
  /** How many runs may be in progress: the conversation's, and tests. Default 2. */
  maxRuns?: number;
  /** Default 1,000,000. */
  maxBodyBytes?: number;
  /** Without a `store`: beyond this many megabytes, the oldest runs, messages and reports are dropped. Default 100. */
  maxMemoryMb?: number;
  /** How long `close` lets runs go on before it stops them. Default 10,000. */
  shutdownMs?: number;
  /** Is given a line for each request and each event. */
  logger?: Logger;
}

/** The options, checked and with their defaults. */
export interface ServiceSettings
  extends Required<Omit<ServiceOptions, keyof AgentOptions | 'logger' | 'maxMemoryMb'>>,
    Pick<ServiceOptions, 'logger'> {
  store: Store;
  /** The same store, where it is the service's own. */
  memory: MemoryHistory | undefined;
  agent: Omit<AgentOptions, 'actions' | 'browser'> & { actions: ActionSpace; browser: BrowserOptions };
  /** The name of what decides, if anything does. */
  model: string | undefined;
}

const serviceOptions = z.looseObject({
  ...accessShape,
  evaluate: z.boolean().optional(),
  confirm: z.enum(CONFIRM_MODES).optional(),
  maxRuns: z.int().min(1).optional(),
  maxBodyBytes: z.int().min(1).optional(),
  maxMemoryMb: aLimit.optional(),
  shutdownMs: z.int().min(0).optional(),
  logger: aLogger.optional(),
  page: z.undefined('the service opens pages of its own; give it a browser instead').optional(),
});

export function settingsFrom(call: string, options: ServiceOptions): ServiceSettings {
  checkOptions(call, serviceOptions, options);
  const { token, allowedHosts, corsOrigins, evaluate = false, confirm = 'never', ...rest } = options;
  const { maxRuns = 2, maxBodyBytes = 1_000_000, maxMemoryMb = 100, shutdownMs = 10_000, logger, ...agent } = rest;
  const access = accessFrom({ token, allowedHosts, corsOrigins });
  if (confirm !== 'never' && agent.policy?.confirm)
    throw new ConfigError(`${call}: give confirm, which asks the service's callers, or policy.confirm, not both.`);

  const memory = new MemoryHistory(maxMemoryMb);
  const store = toStore(agent.store ?? memory);
  // Made only so that a slip in its options shows now. It starts no browser.
  void createAgent({ ...agent, store, replay: agent.replay && agent.replay !== 'off' ? agent.replay : 'read' }).close();
  const browser = optionsOf(agent.browser);
  return {
    ...access,
    evaluate,
    confirm,
    maxRuns,
    maxBodyBytes,
    shutdownMs,
    logger,
    store,
    memory: agent.store ? undefined : memory,
    model: agent.planner ? 'custom planner' : agent.model ? toModels(agent.model).main.id : undefined,
    agent: {
      ...agent,
      store,
      keepScreenshots: agent.keepScreenshots ?? true,
      actions: agent.actions instanceof ActionSpace ? agent.actions : new ActionSpace(agent.actions),
      browser,
    },
  };
}
