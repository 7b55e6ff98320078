import type { Page } from 'playwright-core';
import { z } from 'zod';
import { ActionSpace } from '../actions/action-space.ts';
import type { ActionDefinition } from '../actions/define.ts';
import type { AnyCommand } from '../actions/typed-action.ts';
import { type BrowserSource, browserOptions, optionsOf } from '../browser/browser-options.ts';
import { Session } from '../browser/session.ts';
import { ConfigError } from '../core/errors.ts';
import { createEvents } from '../core/events.ts';
import type { Observer } from '../core/observation.ts';
import { checkOptions, hasMethod, objectWith } from '../core/options.ts';
import type { Planner } from '../core/planner.ts';
import { Executor } from '../executor/executor.ts';
import { type ExecutorOptions, executorOptions } from '../executor/options.ts';
import { extract } from '../extract/extract.ts';
import { Inference, type InferenceOptions, inferenceOptions } from '../inference/inference.ts';
import { Perception } from '../perception/perception.ts';
import { ChallengeHandover, type ChallengeOptions } from '../planners/challenge.ts';
import { RecoveryPlanner } from '../planners/recovery/recovery-planner.ts';
import { ScriptPlanner, type ScriptPlannerOptions, scriptPlannerOptions } from '../planners/scripts/script-planner.ts';
import { Replay, type ReplayOptions, replayOptions } from '../replay/replay.ts';
import { Agent } from './agent.ts';
import { gatherExportEvidence } from './export-evidence.ts';
import { type AgentParts, agentParts } from './options.ts';

export interface AgentOptions<Custom extends AnyCommand = never>
  extends Omit<ExecutorOptions<Custom>, 'actions' | 'actionTimeoutMs'>,
    Omit<InferenceOptions, 'actions'>,
    Pick<ScriptPlannerOptions, 'templates'>,
    ReplayOptions,
    ChallengeOptions,
    Omit<AgentParts<Custom>, 'perception' | 'planner' | 'executor' | 'extractor' | 'judge'> {
  /** A model, `'provider/model-id'`, or one for each kind of work: `{ main, fast, vision, code }`. */
  model?: ConstructorParameters<typeof Inference>[0];
  /** A page or a session to borrow. It is never closed. */
  page?: Page | Session;
  /** Launch options, a `Browser` or an endpoint. By default, a headless browser is found and launched. */
  browser?: BrowserSource;
  /** An action space, or a list of your own actions to add to the built-in ones. */
  actions?: ActionSpace<Custom> | Array<Custom & ActionDefinition>;
  /** In place of `Inference`; no model is needed then. */
  planner?: Planner;
  /** Picks a remedy after each failed action. On by default, unless you bring your own `planner`. */
  recovery?: boolean;
  /** Tries each locator and text on the live page, so that `toPlaywrightTest` can rely on them. On by default. */
  checkForExport?: boolean;
  /** In place of `Perception`; or a function that makes one for the agent's session. */
  perception?: Observer | ((session: Session) => Observer);
}

const executorShape = executorOptions.omit({ actionTimeoutMs: true }).shape;
const loopShape = agentParts.omit({
  perception: true,
  planner: true,
  executor: true,
  extractor: true,
  judge: true,
}).shape;

const agentOptions = z.strictObject({
  model: z.unknown().optional(),
  page: z
    .custom((value) => value instanceof Session || hasMethod(value, 'mainFrame'), 'expected a Playwright Page')
    .optional(),
  browser: browserOptions.optional(),
  onChallenge: z.enum(['ask', 'fail']).optional(),
  ...executorShape,
  ...inferenceOptions.shape,
  ...loopShape,
  ...replayOptions.shape,
  actions: z
    .union(
      [z.array(z.unknown()), objectWith('parse', 'an ActionSpace')],
      'expected an ActionSpace, or a list of actions',
    )
    .optional(),
  planner: agentParts.shape.planner.optional(),
  templates: scriptPlannerOptions.shape.templates,
  recovery: z.boolean().optional(),
  checkForExport: z.boolean().optional(),
  perception: z
    .custom(
      (value) => typeof value === 'function' || hasMethod(value, 'observe'),
      'expected an object with an observe method',
    )
    .optional(),
});

/** Makes an agent from the default parts. Its browser starts with the first run. */
export function createAgent<Custom extends AnyCommand = never>(given: AgentOptions<Custom> | string): Agent<Custom> {
  const { parts, dispose } = assemble(typeof given === 'string' ? { model: given } : given);
  return new Agent(parts, dispose);
}

/** The default parts, wired together, and what closes the browser after them. */
export function assemble(options: AgentOptions<AnyCommand>): {
  parts: AgentParts<AnyCommand>;
  dispose?: () => Promise<void>;
} {
  checkOptions('createAgent', agentOptions, options && { ...options, browser: optionsOf(options.browser) });
  const { model, page, browser, store, replay = 'off' } = options;
  if (page && browser) throw new ConfigError('createAgent takes a page to borrow or a browser to open, not both.');
  if (replay !== 'off' && !store)
    throw new ConfigError(`replay: '${replay}' needs a store, such as { store: fileStore('.tabwright') }.`);
  if (!model && !options.planner && replay === 'off')
    throw new ConfigError(
      "createAgent needs a model, such as { model: anthropic('claude-sonnet-5-6') } with anthropic from tabwright/providers.",
    );

  const actions = Array.isArray(options.actions)
    ? new ActionSpace(options.actions)
    : (options.actions ?? new ActionSpace());
  const shared = { ...options, actions, events: options.events ?? createEvents() };
  const own = model ? new Inference(model, pick(shared, inferenceOptions.shape)) : undefined;
  const decider = options.planner ?? own;
  const inference = decider instanceof Inference ? decider : own;
  const inner = decider && wrap(decider, inference, shared);

  const session = page instanceof Session ? page : page ? Session.attach(page) : new Session(browser);
  const executor = new Executor(session, pick(shared, executorShape));
  const perception =
    typeof options.perception === 'function'
      ? options.perception(session)
      : (options.perception ?? new Perception(session));
  const replaying =
    store && replay !== 'off' ? new Replay(inner, { ...shared, store, perception, executor }) : (inner as Planner);
  const handingOver = new ChallengeHandover(replaying, {
    onChallenge: actions.get('ask_user') ? options.onChallenge : 'fail',
  });
  const planner = options.checkForExport === false ? handingOver : gatherExportEvidence(executor, handingOver);
  const extractor = inference && extract.bind(undefined, { executor, perception, inference });
  return {
    parts: { ...pick(shared, loopShape), perception, planner, executor, extractor, judge: inference },
    dispose: session === page ? undefined : () => session.close(),
  };
}

/** Puts the strategy and recovery around whatever decides. */
function wrap(
  decider: Planner,
  inference: Inference | undefined,
  options: AgentOptions<AnyCommand> & { actions: ActionSpace },
): Planner {
  const scripting = new ScriptPlanner(decider, pick(options, scriptPlannerOptions.shape));
  if (!(options.recovery ?? !options.planner)) return scripting;
  return new RecoveryPlanner(scripting, {
    events: options.events,
    store: options.store,
    inference,
    // Whether to retry or stop is then the caller's to say.
    automatic: !options.hooks?.onFailure,
  });
}

/** The options that belong to one part. */
function pick<Options extends object, Name extends keyof Options>(
  options: Options,
  shape: Record<Name, unknown>,
): Pick<Options, Name> {
  return Object.fromEntries(Object.entries(options).filter(([name]) => name in shape)) as Pick<Options, Name>;
}
