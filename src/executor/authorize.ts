// Stands between an action and the page: refuses it, reports it, puts it to a person, or lets it through.
import { isDeepStrictEqual } from 'node:util';
import type { ActionSpace } from '../actions/action-space.ts';
import type { Session } from '../browser/session.ts';
import type { Action, ActionResult, Risk } from '../core/action.ts';
import { abortable, checkSignal } from '../core/deadline.ts';
import { causeOf, isKind, TabwrightError } from '../core/errors.ts';
import { fillAll, keepAsText } from '../core/placeholders.ts';
import { clip } from '../core/text.ts';
import { nameElement } from '../perception/element-identity.ts';
import type { ProposedAction } from '../safety/confirm.ts';
import { Approvals, type Foreseen } from './approval.ts';
import { type Inspection, inspect, isUnchanged } from './inspect.ts';
import type { ExecuteOptions } from './options.ts';
import { failed } from './perform-action.ts';
import { type Guards, vet, vetSecretUse } from './vet.ts';

export function denied(what: string): ActionResult {
  return failed({ kind: 'policy', message: `The user did not allow ${what}. Do not try it another way.` });
}

/** Leave to do an action. With an inspection, only to the elements that were inspected. */
export interface Authorization {
  action: Action;
  inspection?: Inspection;
}

/** They cannot affect the page, so they are never confirmed, and are done in a dry run too. */
const PASSIVE = new Set(['find', 'read', 'screenshot', 'wait', 'ask_user', 'finish']);
/** A page that redraws all the time may replace an element while it is being looked at. */
const INSPECT_ATTEMPTS = 4;

export class Authorizer {
  readonly #approvals: Approvals;

  constructor(
    private readonly session: Session,
    private readonly actions: ActionSpace,
    private readonly guards: Guards,
  ) {
    this.#approvals = new Approvals(guards.policy);
  }

  /** Gives leave, or the result of an action that is not to be done. `outerRisk` is set for a part of another action. */
  async clear(action: Action, options: ExecuteOptions, outerRisk?: Risk): Promise<Authorization | ActionResult> {
    const { policy, vault, network } = this.guards;
    const { command } = action;
    if (this.#isBuiltIn(action)) vetSecretUse(action, vault);
    if (this.#isPassive(action)) return { action };

    const isDry = policy.dryRun && !options.opening && command !== 'script';
    const mayAsk = policy.confirm && !options.opening && !options.approved && !policy.dryRun;
    const needsVetting =
      (network.active && /^(navigate|back)$/.test(command)) ||
      (this.session.redactor.secretNames.length > 0 && /^(press|drag|select)$/.test(command));
    if (!isDry && !mayAsk && !needsVetting) return { action };

    const inspection = await this.#vetted(action, options);
    if (isDry) return dryResult(inspection.proposed);
    if (!mayAsk || !this.#approvals.isNeeded(inspection, options, outerRisk)) return { action, inspection };
    return this.#ask(action, inspection, options, policy.confirmWhen === 'batch' && !outerRisk);
  }

  /** Throws if the action's target is not found. */
  async inspect(action: Action, { variables, signal }: ExecuteOptions): Promise<Inspection> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await abortable(inspect(this.session, this.actions, fillAll(action, variables)), signal);
      } catch (cause) {
        if (!(cause instanceof TabwrightError)) throw new TabwrightError('unknown', causeOf(cause), { cause });
        if (cause.kind !== 'stale' || attempt === INSPECT_ATTEMPTS) throw cause;
      }
    }
  }

  async #ask(
    action: Action,
    shown: Inspection,
    options: ExecuteOptions,
    forBatch: boolean,
  ): Promise<Authorization | ActionResult> {
    const { proposed } = shown;
    const later = forBatch ? await this.#foresee(action, options) : [];
    const verdict = await this.#approvals.ask(proposed, later, this.session.redactor.clean(shown.subject.url), options);
    const { risk, element } = proposed;
    const about = element && { element };
    if (verdict === 'deny') return { ...denied(describe(proposed)), ...about };
    if (verdict === 'defer') {
      const pending = { kind: 'approval', action, risk, ...about } as const;
      return {
        ...failed({ kind: 'paused', message: `Waiting for approval of ${describe(proposed)}.` }),
        ...about,
        pending,
      };
    }

    const now = await this.inspect(action, options).catch((error) => {
      if (!isKind(error, 'not_found', 'ambiguous')) throw error;
    });
    if (!now || !isUnchanged(shown, now))
      throw new TabwrightError(
        'stale',
        `The page changed while ${describe(proposed)} waited for approval, so nothing was done. Look again.`,
      );
    if (verdict === 'allow' || isDeepStrictEqual(verdict, proposed.action)) return { action, inspection: now };

    const edited = keepAsText(this.actions.parse(verdict), options.variables);
    if (this.#isBuiltIn(edited)) vetSecretUse(edited, this.guards.vault);
    return { action: edited, inspection: await this.#vetted(edited, options) };
  }

  /** The actions that follow `action` in its batch, as far as the page can tell yet. */
  async #foresee(action: Action, options: ExecuteOptions): Promise<Foreseen[]> {
    const batch = (options.batch ?? []).flatMap((each) => {
      try {
        return this.actions.parse(each);
      } catch {
        return [];
      }
    });
    const position = batch.findIndex((each) => isDeepStrictEqual(each, action));
    const later = position < 0 ? [] : batch.slice(position + 1).filter((each) => !this.#isPassive(each));
    const unseen = (each: Action): Foreseen => {
      checkSignal(options.signal);
      return { proposed: this.session.redactor.hide({ action: fillAll(each, options.variables), risk: 'none' }) };
    };
    return Promise.all(later.map((each) => this.inspect(each, options).catch(() => unseen(each))));
  }

  async #vetted(action: Action, options: ExecuteOptions): Promise<Inspection> {
    const inspection = await this.inspect(action, options);
    if (this.#isBuiltIn(action)) await vet(action, inspection, this.guards);
    return inspection;
  }

  #isBuiltIn({ command }: Action): boolean {
    return !('run' in (this.actions.get(command) ?? {}));
  }

  #isPassive(action: Action): boolean {
    return PASSIVE.has(action.command) && this.#isBuiltIn(action);
  }
}

function describe({ action: { command, target: _, ...fields }, element }: ProposedAction): string {
  const details = Object.keys(fields).length ? ` ${clip(JSON.stringify(fields), 200)}` : '';
  return `${command}${details}${element ? ` on ${nameElement(element)}` : ''}`;
}

function dryResult(proposed: ProposedAction): ActionResult {
  const { risk, element } = proposed;
  return {
    ok: true,
    message: `Dry run, so not done: ${describe(proposed)}${risk === 'none' ? '' : ` (risk: ${risk})`}.`,
    pageChanged: false,
    dryRun: true,
    ...(element && { element }),
  };
}
