// An agent that fits into a Playwright test: its calls and actions are steps, and its addresses are relative to `baseURL`.
import { type TestInfo, test } from '@playwright/test';
import type { Page } from 'playwright-core';
import { isRecord } from '../../actions/repair.ts';
import type { AnyCommand } from '../../actions/typed-action.ts';
import { Agent } from '../../agent/agent.ts';
import { type AgentOptions, assemble } from '../../agent/create-agent.ts';
import { unreported } from '../../browser/unreported.ts';
import type { ActionResult, AnyAction } from '../../core/action.ts';
import { ignore } from '../../core/deadline.ts';
import { ConfigError, isKind } from '../../core/errors.ts';
import type { PageElement } from '../../core/observation.ts';
import { clip, squash } from '../../core/text.ts';
import type { Executor, Middleware } from '../../executor/executor.ts';
import { toModels } from '../../inference/routing.ts';
import { ElementIds } from '../../perception/element-ids.ts';
import { actionLabel } from '../../report/step-display.ts';
import { RecordedCalls } from './recorded-calls.ts';
import type { RecordingFile } from './recording-file.ts';

/** The options of `createAgent`, but for those that the test decides. `model` is by default `TABWRIGHT_MODEL`. */
export interface TestAgentOptions extends Omit<AgentOptions, 'page' | 'browser' | 'replay' | 'recordings' | 'actions'> {
  actions?: AgentOptions<AnyCommand>['actions'];
  recordings?: {
    /** How long a replay waits for a target, an effect or a claim. Default 5,000. */
    waitMs?: number;
  };
}

interface TestContext {
  page: Page;
  baseURL: string | undefined;
  testInfo: TestInfo;
  file: RecordingFile;
}

/** Each call that is a step, and the position of its options. */
const OPTIONS_AT = { run: 1, act: 1, observe: 1, assert: 1, waitFor: 1, extract: 2 };
const NOT_FOR_A_TEST = ['page', 'browser', 'replay'];
const LONGEST_TITLE = 200;

export function createTestAgent(options: TestAgentOptions, { page, baseURL, testInfo, file }: TestContext): Agent {
  const taken = NOT_FOR_A_TEST.find((name) => name in options);
  if (taken) throw new ConfigError(`agentOptions cannot have "${taken}": the test and its configuration decide that.`);
  const { model, lack } = modelOf(options);
  // With no model there is still an agent, for the calls that have been recorded.
  const planner =
    options.planner ?? (model ? undefined : { decide: () => Promise.reject(new ConfigError(lack ?? '')) });
  const { parts } = assemble({ checkForExport: false, ...options, model, planner, page });
  const { executor } = parts;
  const calls = new RecordedCalls(parts, {
    ...options,
    baseURL,
    testInfo,
    file,
    lack: options.planner ? undefined : lack,
  });
  executor.use(asSteps(executor, testInfo));
  const agent = new Agent({ ...parts, planner: calls, extractor: calls.extract }, () => executor.session.close());

  for (const [verb, at] of Object.entries(OPTIONS_AT)) {
    const method = Reflect.get(agent, verb);
    // A boxed step is shown at the line that called this function, provided that it awaits the step.
    Reflect.set(agent, verb, async (...args: unknown[]) => {
      const given = isRecord(args[at]) ? args[at] : {};
      if (typeof given.url === 'string') args[at] = { ...given, url: resolve(given.url, baseURL) };
      const text = typeof args[0] === 'string' ? executor.session.redactor.clean(squash(args[0])) : undefined;
      const call = (): Promise<unknown> => unreported(page, () => method.apply(agent, args));
      const title = clip(text === undefined ? `agent.${verb}` : `agent.${verb}: ${text}`, LONGEST_TITLE);
      return await test.step(title, () => (text === undefined ? call() : calls.during(verb, text, given, call)), {
        box: true,
      });
    });
  }
  const stream = agent.stream.bind(agent);
  agent.stream = (goal, given) => stream(goal, given?.url ? { ...given, url: resolve(given.url, baseURL) } : given);
  return agent;
}

/** A model whose key is missing counts as none, so that one configuration serves CI too. `lack` says why there is none. */
function modelOf({
  model = process.env.TABWRIGHT_MODEL,
}: TestAgentOptions): Pick<AgentOptions, 'model'> & { lack?: string } {
  if (!model)
    return { lack: "Name a model in agentOptions or TABWRIGHT_MODEL, such as 'anthropic/claude-sonnet-5-6'." };
  try {
    return { model: toModels(model) };
  } catch (error) {
    if (isKind(error, 'config')) return { lack: error.message };
    throw error;
  }
}

/** As `page.goto` would, but with its placeholders left as they are. */
function resolve(url: string, baseURL: string | undefined): string {
  if (!baseURL || !url || url.startsWith('{{') || /^[a-z][a-z\d+.-]*:/i.test(url)) return url;
  return new URL(url, baseURL).href.replace(/%7B%7B([\w-]+)%7D%7D/g, '{{$1}}');
}

/** Makes each action a step. One that fails is marked so, though the run may yet recover. */
function asSteps(executor: Executor, { file, line, column }: TestInfo): Middleware {
  const { session } = executor;
  const elementOf = async ({ target }: AnyAction): Promise<PageElement | undefined> => {
    if (typeof target === 'string') return ElementIds.of(session).get(target)?.element;
    // By now a Locator is a selector of our own, which says nothing to a reader.
    if (target && 'selector' in target) return (await executor.locate(target, {}).catch(ignore))?.element;
  };
  const titleOf = (action: AnyAction, element: PageElement | undefined): string => {
    const { target, code: _, text, ...fields } = session.redactor.hide(action);
    // Until its field is known, typed text may be a password.
    const mayBePassword = action.command === 'type' && (!element || element.states?.includes('password'));
    const isShown = text !== undefined && (!mayBePassword || /^\{\{[\w-]+\}\}$/.test(String(text)));
    return clip(actionLabel({ ...fields, target, ...(isShown && { text }) }, element), LONGEST_TITLE);
  };
  return async (action, next) => {
    if (action.command === 'finish') return next();
    let performing: Promise<ActionResult> | undefined;
    const perform = async (): Promise<void> => {
      performing = next();
      const { ok, message } = await performing;
      if (!ok) throw Object.assign(new Error(message), { stack: '' });
    };
    const title = titleOf(action, await elementOf(action));
    await test.step(title, perform, { location: { file, line, column } }).catch(ignore);
    return performing ?? next();
  };
}
