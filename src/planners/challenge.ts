import type { AnyAction } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { PageElement } from '../core/observation.ts';
import type { DecideContext, Planner } from '../core/planner.ts';
import type { Run } from '../core/run.ts';
import type { Decision, Step } from '../core/step.ts';
import { fold, hasPhrase } from '../core/text.ts';
import { findChallenge } from './challenge-signs.ts';

export interface ChallengeOptions {
  /** What a CAPTCHA leads to. `ask` (the default) sends it to `ask_user`; `fail` ends the run with the kind `challenge`. */
  onChallenge?: 'ask' | 'fail';
}

const NOTICE =
  'This page seems to have a CAPTCHA. Never answer it yourself. If the task cannot be done without it, use ask_user or finish as failed.';
const CHECK_WAITS = 3;
const CHECK_WAIT_MS = 3_000;

/** Wraps a planner so that a CAPTCHA goes to a person, or ends the run. It never solves one. */
export class ChallengeHandover implements Planner {
  readonly #inner: Planner;
  readonly #options: ChallengeOptions;

  constructor(inner: Planner, options: ChallengeOptions = {}) {
    this.#inner = inner;
    this.#options = options;
  }

  async decide(context: DecideContext): Promise<Decision> {
    const { observation, history = [], notices = [], commands } = context;
    // A run that only reads can answer nothing, and may be about the challenge itself.
    const challenge = commands && !commands.includes('click') ? undefined : findChallenge(observation);
    if (!challenge) return this.#inner.decide(context);

    const isElsewhere = (step: Step): boolean =>
      step.observation.url !== observation.url || !findChallenge(step.observation);
    const facing = history.slice(history.findLastIndex(isElsewhere) + 1);
    const asked = ownSteps(facing, 'ask_user') > 0;
    if (challenge.kind === 'check' && !asked && ownSteps(facing, 'wait') < CHECK_WAITS)
      return own({ command: 'wait', ms: CHECK_WAIT_MS });
    if (challenge.kind !== 'widget' && !challenge.isHearsay && !asked) return this.#handOver(context, false);

    // The task may not need this widget, or the person may have said what to do instead.
    const decision = await this.#inner.decide({ ...context, notices: [...notices, NOTICE] });
    const attempt = decision.actions?.findIndex((action) => challenge.controls.some((each) => aimsAt(action, each)));
    if (attempt > 0) return { ...decision, actions: decision.actions.slice(0, attempt) };
    return attempt === 0 ? this.#handOver(context, asked) : decision;
  }

  async conclude(run: Run): Promise<void> {
    await this.#inner.conclude?.(run);
  }

  #handOver({ observation: { url }, commands }: DecideContext, asked: boolean): Decision {
    const site = (URL.canParse(url) && new URL(url).host) || 'The page';
    const problem = `${site} ${asked ? 'still shows' : 'shows'} a CAPTCHA or a check for a person, which Tabwright does not solve.`;
    if (asked || this.#options.onChallenge === 'fail' || commands?.includes('ask_user') === false)
      throw new TabwrightError('challenge', `${problem} Complete it in a visible browser, and keep that login.`);
    return own({ command: 'ask_user', question: `${problem} Please complete it in the browser, then answer "done".` });
  }
}

function own(action: AnyAction): Decision {
  return { actions: [action], source: 'challenge' };
}

function ownSteps(steps: Step[], command: string): number {
  return steps.filter(({ decision }) => decision.source === 'challenge' && decision.actions[0]?.command === command)
    .length;
}

function aimsAt({ command, target }: AnyAction, { id, name }: PageElement): boolean {
  if (/^(read|wait|scroll)$/.test(command)) return false;
  const words = typeof target === 'string' ? target : target && 'name' in target ? target.name : '';
  return words === id || hasPhrase(fold(name), fold(words));
}
