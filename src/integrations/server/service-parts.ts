// All that the service does, apart from HTTP. The `test` command uses it without a port.
import { createEvents, emit } from '../../core/events.ts';
import { logEvents } from '../../telemetry/logs.ts';
import { ActiveRuns } from './active-runs.ts';
import { Conversation } from './conversation.ts';
import { EventFeed } from './event-feed.ts';
import type { ServiceSettings } from './options.ts';
import { PastRuns } from './past-runs.ts';
import type { Status } from './schemas.ts';
import type { SharedServiceParts } from './service-context.ts';
import { SavedTests } from './tests/saved-tests.ts';
import { SuiteRuns } from './tests/suite-runs.ts';

export interface ServiceParts extends SharedServiceParts {
  conversation: Conversation;
  past: PastRuns;
  tests: SavedTests;
  suites: SuiteRuns;
  status(): Status;
  /** Lets runs end or stops them, and closes the browsers. */
  close(): Promise<void>;
}

export function createServiceParts(settings: ServiceSettings): ServiceParts {
  const feed = new EventFeed();
  // An emitter of its own, so that callers hear nothing of other agents that share the host's.
  const events = createEvents().on('event', (event) => {
    emit(settings.agent.events, event);
    feed.publish(event);
  });
  if (settings.logger) logEvents(events, settings.logger);

  const status = (): Status => ({
    model: settings.model ?? null,
    confirm: settings.agent.policy?.confirm ? null : settings.confirm,
    runs: activity.runs,
    approvals: activity.approvals.waiting,
    suite: suites.status,
    ...conversation.status,
  });
  const runsInUse = (): Array<string | undefined> => [
    ...activity.runs.map(({ id }) => id),
    conversation.status.question?.runId,
  ];
  const activity: ActiveRuns = new ActiveRuns(settings, feed, events, () => {
    feed.publish({ type: 'status', status: status() });
    void settings.memory?.trim(runsInUse);
  });
  const shared = { settings, events, feed, activity };
  const conversation: Conversation = new Conversation(shared);
  const past = new PastRuns(shared);
  const tests = new SavedTests(shared, past);
  const suites: SuiteRuns = new SuiteRuns(shared, tests);

  const close = async (): Promise<void> => {
    await activity.close();
    await suites.ended;
    feed.close();
    await conversation.close();
  };
  return { ...shared, conversation, past, tests, suites, status, close };
}
