import { z } from 'zod';
import type { ActionResult, AnyAction } from '../../core/action.ts';
import { type ErrorKind, TabwrightError } from '../../core/errors.ts';
import { type Events, emit } from '../../core/events.ts';
import { anEmitter, checkOptions, objectWith } from '../../core/options.ts';
import type { DecideContext, Planner } from '../../core/planner.ts';
import type { Run } from '../../core/run.ts';
import type { Decision, Step } from '../../core/step.ts';
import type { Inference } from '../../inference/inference.ts';
import { aStore, type StoreSource } from '../../store/to-store.ts';
import { isOutOfRewrites } from '../scripts/attempts.ts';
import { REMEDIES_PREFIX, SuccessCounter } from '../success-rates.ts';
import { type Diagnosis, diagnose, diagnoseByRule } from './diagnose.ts';
import { adviceFor, chanceOf, countName, type Remedy, remediesFor } from './remedies.ts';
import { Retry } from './retry.ts';

export interface RecoveryPlannerOptions {
  events?: Events;
  /** Where remedies are remembered. By default, in memory. */
  store?: StoreSource;
  /** Asked about failures that no rule can classify. Without it, they stay `unknown`. */
  inference?: Inference;
  /** With `false`, it never retries or stops by itself, and only advises the planner. Default `true`. */
  automatic?: boolean;
}

const recoveryPlannerOptions = z.strictObject({
  events: anEmitter.optional(),
  store: aStore.optional(),
  inference: objectWith('ask', 'an Inference').optional(),
  automatic: z.boolean().optional(),
});

/** A remedy, with the actions that carry it out if the planner is not needed. */
interface RecoveryPlan {
  remedy: Remedy;
  actions?: AnyAction[];
}

/** One failure that is being recovered from, until a step works. */
interface RecoveryEpisode extends Diagnosis {
  /** Where its site's counts are kept. */
  key: string;
  retry: Retry | undefined;
  tried: Remedy[];
  /** The index of the step that carries out the last of them. */
  trial: number;
}

const MOST_DENIALS = 3;
/** Ends that the caller or the planner chose, which there is nothing to recover from. */
const CHOSEN: ErrorKind[] = ['goal', 'aborted', 'limit', 'hook'];

/** After a failed action, picks a remedy by the failure's kind, and learns which ones work on each site. */
export class RecoveryPlanner implements Planner {
  readonly #planner: Planner;
  readonly #options: RecoveryPlannerOptions;
  readonly #counter: SuccessCounter;
  readonly #episodes = new Map<string | undefined, RecoveryEpisode>();

  constructor(planner: Planner, options: RecoveryPlannerOptions = {}) {
    checkOptions('new RecoveryPlanner', recoveryPlannerOptions, options);
    this.#planner = planner;
    this.#options = { ...options, automatic: options.automatic ?? true };
    this.#counter = new SuccessCounter(options.store);
  }

  async decide(context: DecideContext): Promise<Decision> {
    const { history = [], notices = [], runId } = context;
    const earlier = await this.#countOutcome(runId, history);
    const failure = failureIn(history.at(-1));
    if (!failure) return this.#planner.decide(context);
    if (this.#options.automatic) checkDenials(history);

    const episode = await this.#episodeFor(failure, context, earlier);
    const { kind, confidence } = episode;
    const { remedy, actions } = await this.#choose(episode, failure, context);
    // The script strategy ends such a run, and `conclude` reports that.
    if (remedy === 'stop') return this.#planner.decide(context);
    this.#episodes.set(runId, { ...episode, tried: [...episode.tried, remedy], trial: history.length });
    emit(this.#options.events, { type: 'recovery', ...(runId && { runId }), kind, confidence, remedy });
    if (actions) return { actions, source: 'recovery' };
    return this.#planner.decide({
      ...context,
      purpose: 'recovery',
      notices: [...notices, adviceFor(remedy, kind)],
    });
  }

  async conclude(run: Run): Promise<void> {
    await this.#countOutcome(run.id, run.steps);
    if (run.error && !CHOSEN.includes(run.error.kind))
      emit(this.#options.events, { type: 'recovery', runId: run.id, ...diagnoseByRule(run), remedy: 'stop' });
    await this.#planner.conclude?.(run);
  }

  /** Counts how the remedy last tried turned out. Returns its episode if that is still going on. */
  async #countOutcome(runId: string | undefined, steps: Step[]): Promise<RecoveryEpisode | undefined> {
    const episode = this.#episodes.get(runId);
    this.#episodes.delete(runId);
    const step = episode && steps[episode.trial];
    const remedy = episode?.tried.at(-1);
    if (!step || !remedy || step.results.some(({ pending }) => pending)) return undefined;
    const gaveUp = step.decision.actions[step.results.length - 1]?.status === 'failed';
    const failed = failureIn(step) !== undefined;
    await this.#counter.add(episode.key, countName(episode.kind, remedy), !failed && !gaveUp);
    return failed && step === steps.at(-1) ? episode : undefined;
  }

  async #episodeFor(
    { step, action, result }: FailedAction,
    context: DecideContext,
    earlier?: RecoveryEpisode,
  ): Promise<RecoveryEpisode> {
    // A wait that ran out is no new failure.
    if (earlier && step.decision.source === 'recovery' && step.results.length === 1 && action.command === 'wait')
      return earlier;
    const diagnosis = await diagnose(action, result, context, this.#options.inference);
    const tried = earlier?.kind === diagnosis.kind ? earlier.tried : [];
    const retry = this.#options.automatic && !context.commands ? Retry.of(step, context.variables) : undefined;
    return { ...diagnosis, key: REMEDIES_PREFIX + siteOf(step, action), retry, tried, trial: 0 };
  }

  async #choose(
    { kind, key, retry, tried }: RecoveryEpisode,
    { action }: FailedAction,
    context: DecideContext,
  ): Promise<RecoveryPlan> {
    const { observation, history = [], strategy = 'step' } = context;
    if (action.command === 'script' && strategy !== 'step' && isOutOfRewrites(history))
      return { remedy: strategy === 'script' ? 'fallback' : 'stop' };
    // Part of a script may have been done, so it is never run again as it is.
    if (action.command === 'script') return { remedy: kind === 'policy' ? 'ask' : 'rewrite' };

    const counts = await this.#counter.read(key);
    const chance = (remedy: Remedy): number => chanceOf(counts, kind, remedy);
    const planFor = (remedy: Remedy): RecoveryPlan[] => {
      const automatic = remedy === 'wait' || (remedy === 'observe' && remediesFor(kind).includes('wait'));
      if (!automatic) return [{ remedy }];
      const actions =
        remedy === 'wait' ? retry?.afterWaiting(observation, chance(remedy) > 0.5) : retry?.atOnce(observation);
      return actions ? [{ remedy, actions }] : [];
    };
    const [best] = remediesFor(kind)
      .filter((remedy) => !tried.includes(remedy))
      .sort((a, b) => chance(b) - chance(a))
      .flatMap(planFor);
    return best ?? { remedy: remediesFor(kind).at(-1) ?? 'rewrite' };
  }
}

interface FailedAction {
  step: Step;
  action: AnyAction;
  result: ActionResult;
}

/** The failure that ended a step. Waiting for a person is none. */
function failureIn(step: Step | undefined): FailedAction | undefined {
  const result = step?.results.at(-1);
  const action = step?.decision.actions[step.results.length - 1];
  return action && result && !result.ok && result.error?.kind !== 'paused' ? { step, action, result } : undefined;
}

/** Throws when a planner will not take the policy's no for an answer. */
function checkDenials(history: Step[]): void {
  const denials = history
    .flatMap((step) => failureIn(step) ?? [])
    .filter(({ result }) => result.error?.kind === 'policy');
  const last = denials.at(-1);
  const same = denials.filter(({ action }) => JSON.stringify(action) === JSON.stringify(last?.action));
  if (last && last.step === history.at(-1) && same.length >= MOST_DENIALS)
    throw new TabwrightError('policy', `The same action was refused ${same.length} times: ${last.result.message}`);
}

function siteOf({ observation }: Step, action: AnyAction): string {
  const address = [action.url, observation.url].map(String).find((text) => /^https?:/.test(text) && URL.canParse(text));
  return address ? new URL(address).origin : 'other';
}
