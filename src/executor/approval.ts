// Decides whether a person must be asked about an action, and asks.
import { isDeepStrictEqual } from 'node:util';
import type { Action, Risk } from '../core/action.ts';
import { abortable, checkSignal } from '../core/deadline.ts';
import { messageOf, TabwrightError } from '../core/errors.ts';
import type { ConfirmAnswer, ConfirmRequest, ProposedAction } from '../safety/confirm.ts';
import type { Policy } from '../safety/policy.ts';
import { gravest } from '../safety/risk.ts';
import type { Inspection } from './inspect.ts';
import type { ExecuteOptions } from './options.ts';

/** An action of a batch, as it was shown. It has no identity if its target was not on the page yet. */
export interface Foreseen {
  proposed: ProposedAction;
  identity?: string;
}

export type ApprovalVerdict = 'allow' | 'deny' | 'defer' | Action;

export class Approvals {
  /** What has been allowed of each batch, and not done yet. */
  readonly #allowed = new WeakMap<Action[], Foreseen[]>();

  constructor(private readonly policy: Policy) {}

  /** `outerRisk` is that of the script or custom action that this one is a part of. */
  isNeeded({ proposed, identity }: Inspection, { batch }: ExecuteOptions, outerRisk: Risk | undefined): boolean {
    const { confirmWhen = 'always' } = this.policy;
    const { action, risk } = proposed;
    // Each of a script's actions is asked about in its turn.
    if (confirmWhen === 'always') return action.command !== 'script';
    if (confirmWhen === 'risky' || outerRisk) return risk !== 'none' && risk !== outerRisk;

    const allowed = (batch && this.#allowed.get(batch)) ?? [];
    const index = allowed.findIndex((each) => isDeepStrictEqual(each.proposed.action, action));
    const [shown] = index < 0 ? [] : allowed.splice(index, 1);
    // What has turned out risky in a way that was not shown is not covered.
    return !shown || (risk !== 'none' && shown.identity !== identity);
  }

  /** `later` are the actions of its batch that the answer is to cover too. */
  async ask(
    proposed: ProposedAction,
    later: Foreseen[],
    url: string,
    options: ExecuteOptions,
  ): Promise<ApprovalVerdict> {
    const { signal, runId, batch, offTheClock = (waiting) => waiting } = options;
    const all = [proposed, ...later.map((each) => each.proposed)];
    // A copy, so that changing it changes nothing.
    const request: ConfirmRequest = structuredClone({
      ...proposed,
      url,
      ...(this.policy.confirmWhen === 'batch' && { batch: all, risk: gravest(all.map(({ risk }) => risk)) }),
      ...(runId && { runId }),
    });
    let answer: ConfirmAnswer | undefined;
    try {
      answer = await offTheClock(abortable(Promise.resolve(this.policy.confirm?.(request, { signal })), signal));
    } catch (cause) {
      checkSignal(signal);
      throw new TabwrightError('hook', `policy.confirm threw, so nothing was done: ${messageOf(cause)}`, { cause });
    }
    const verdict = verdictOf(answer);
    if (batch && later.length) this.#allowed.set(batch, verdict === 'allow' ? later : []);
    return verdict;
  }
}

function verdictOf(answer: unknown): ApprovalVerdict {
  if (typeof answer === 'boolean') return answer ? 'allow' : 'deny';
  if (answer === 'allow' || answer === 'deny' || answer === 'defer') return answer;
  if (typeof Object(answer).command === 'string') return answer as Action;
  throw new TabwrightError(
    'hook',
    `policy.confirm must answer 'allow', 'deny', 'defer' or an action, not ${JSON.stringify(answer)}. Nothing was done.`,
  );
}
