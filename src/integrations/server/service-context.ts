import type { Agent } from '../../agent/agent.ts';
import { type AgentOptions, createAgent } from '../../agent/create-agent.ts';
import { Session } from '../../browser/session.ts';
import type { AnyAction } from '../../core/action.ts';
import { ignore } from '../../core/deadline.ts';
import { messageOf } from '../../core/errors.ts';
import type { Events } from '../../core/events.ts';
import type { Observation, Observer, Screenshot } from '../../core/observation.ts';
import { Executor } from '../../executor/executor.ts';
import { HttpError } from '../../http/http-error.ts';
import { masksOf } from '../../perception/masks.ts';
import { Perception } from '../../perception/perception.ts';
import { capturePixels, markScreenshot } from '../../perception/screenshot.ts';
import { takeSnapshot } from '../../perception/snapshot.ts';
import type { Confirm, ProposedAction } from '../../safety/confirm.ts';
import type { ActiveRuns } from './active-runs.ts';
import type { ApprovalAnswer } from './approvals.ts';
import type { EventFeed } from './event-feed.ts';
import type { ServiceSettings } from './options.ts';

/** What all parts of the service share. */
export interface SharedServiceParts {
  settings: ServiceSettings;
  events: Events;
  feed: EventFeed;
  activity: ActiveRuns;
}

/** One browser, with an agent to run in it and an executor for a caller's own actions. Both keep to the policy. */
export class ServiceContext implements AsyncDisposable {
  readonly executor: Executor;
  readonly perception: Observer;
  /** What a run last saw. */
  seen: Observation | undefined;
  #agent: Agent | undefined;

  /** `changes` take the place of the service's agent options. */
  static async open(shared: SharedServiceParts, changes: AgentOptions = {}): Promise<ServiceContext> {
    const { browser, ...options } = { ...shared.settings.agent, ...changes };
    const session = new Session(browser);
    await session.tab().catch((error) => {
      throw new HttpError('unavailable', messageOf(error));
    });
    return new ServiceContext(shared, session, options);
  }

  private constructor(
    private readonly shared: SharedServiceParts,
    private readonly session: Session,
    private readonly options: AgentOptions,
  ) {
    const { settings, events } = shared;
    const { perception, policy, secrets, input, limits } = options;
    const actions = settings.evaluate ? settings.agent.actions.with('evaluate') : settings.agent.actions;
    const actionTimeoutMs = limits?.actionTimeoutMs;
    this.executor = new Executor(session, { actions, policy, secrets, input, events, actionTimeoutMs });
    this.perception = typeof perception === 'function' ? perception(session) : (perception ?? new Perception(session));
  }

  get agent(): Agent {
    const { events } = this.shared;
    const { policy } = this.options;
    this.#agent ??= createAgent({
      ...this.options,
      events,
      page: this.session,
      perception: { observe: this.#watch },
      policy: policy?.confirm ? policy : { ...policy, confirm: this.#confirm },
    });
    return this.#agent;
  }

  get url(): string {
    return this.session.page.url();
  }

  /** False once the browser has crashed, or its last tab was closed. */
  get isAlive(): boolean {
    return this.session.tabs.length > 0;
  }

  async close(): Promise<void> {
    await this.#agent?.close();
    // The executor goes last: closing it lifts the network policy.
    await this.session.close().finally(() => this.executor.close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Puts an action to a person, with a picture: the step's own does not show what its earlier actions have done. */
  async askApproval(request: ProposedAction & { runId?: string }, signal?: AbortSignal): Promise<ApprovalAnswer> {
    const { activity, feed } = this.shared;
    const { runId, action } = request;
    const screenshot = await this.screenshot(action).catch(ignore);
    if (screenshot && runId) feed.publish({ type: 'screenshot', runId, screenshot });
    return activity.approvals.ask(request, signal);
  }

  /**
   * The page with its secrets painted over, and with the boxes of an action's targets, unless `keepScreenshots` is off.
   * Unlike an observation, it leaves alone what the ids stand for.
   */
  async screenshot(action?: AnyAction): Promise<Screenshot | undefined> {
    if (!this.options.keepScreenshots) return undefined;
    const { redactor } = this.session;
    const tab = await this.session.tab();
    const inspection = action && (await this.executor.inspect(action, undefined).catch(ignore));
    const { target, found = [] } = inspection ?? {};
    // The action would scroll there too.
    if (target && !(await target.frame.call('placeMarks', [target.key]))[0])
      await target.frame.call('reveal', target.key);
    const targets = [...new Set([target, ...found.values()])].flatMap((each, index) =>
      each ? { frame: each.frame, key: each.key, label: each.element.id || `text ${index}` } : [],
    );
    const snapshot = await takeSnapshot(tab, redactor, {});
    const { data } = await capturePixels(tab);
    return markScreenshot(tab, data, snapshot.viewport, [...masksOf(snapshot, redactor), ...targets], true);
  }

  readonly #confirm: Confirm = async (request, { signal }) =>
    this.shared.activity.needsPerson(request) ? this.askApproval(request, signal) : 'allow';

  /** A step's own event comes only when it is over, which is too late for one who is asked to approve it. */
  readonly #watch: Observer['observe'] = async (options = {}) => {
    const observation = await this.perception.observe(options);
    const { runId } = options;
    const { screenshot } = observation;
    this.seen = { ...observation, screenshot: screenshot ?? this.seen?.screenshot };
    if (runId && screenshot && options.screenshot === 'plain')
      this.shared.feed.publish({ type: 'screenshot', runId, screenshot });
    return observation;
  };
}

export function requireModel({ model }: ServiceSettings, what: string): void {
  if (model) return;
  const advice = 'Start it with --model provider/model-id, TABWRIGHT_MODEL or the model option.';
  throw new HttpError('no_model', `${what} needs a model, and this service has none. ${advice}`);
}
