// Stands between an action and the page: refuses it, reports it, puts it to a person, or lets it through.
import { isDeepStrictEqual } from 'node:util';
import type { ActionSpace } from '../actions/action-space.ts';
import { isBuiltIn, isCommand, isPassive } from '../actions/commands.ts';
import { chordOf, onlyMoves } from '../actions/keys.ts';
import type { AnyCommand } from '../actions/typed-action.ts';
import type { Session } from '../browser/session.ts';
import { type ActionResult, type AnyAction, failed, type Risk } from '../core/action.ts';
import { abortable, checkSignal } from '../core/deadline.ts';
import { causeOf, isKind, messageOf, TabwrightError } from '../core/errors.ts';
import { fillAction, keepAsText } from '../core/placeholders.ts';
import { clip, quote } from '../core/text.ts';
import { nameElement } from '../perception/element-identity.ts';
import type { ConfirmAnswer, ConfirmRequest, ProposedAction } from '../safety/confirm.ts';
import type { NetworkGuard } from '../safety/network-guard.ts';
import { checkAddress, type Policy } from '../safety/policy.ts';
import { gravest } from '../safety/risk.ts';
import type { Vault } from '../safety/secrets.ts';
import { pathToUpload } from './files.ts';
import { approvalTerms, changedTerm, type Inspection, inspect } from './inspect.ts';
import type { ExecuteOptions } from './options.ts';

/** Leave to do an action. With an inspection, only to the elements that were inspected. */
export interface Authorization {
  action: AnyAction;
  inspection?: Inspection;
}

/** What one executor keeps its actions to. */
interface Guards {
  policy: Policy<AnyCommand>;
  vault: Vault;
  network: NetworkGuard;
}

/** An action of a batch, as it was shown. It has no identity if its target was not on the page yet. */
interface Foreseen {
  proposed: ProposedAction;
  identity?: string;
}

type Verdict = 'allow' | 'deny' | 'defer' | AnyAction;

/** A page that redraws all the time may replace an element while it is being looked at. */
const INSPECT_ATTEMPTS = 4;

export class Authorizer {
  /** What has been allowed of each batch, and not done yet. */
  readonly #allowed = new WeakMap<AnyAction[], Foreseen[]>();

  constructor(
    private readonly session: Session,
    private readonly actions: ActionSpace,
    private readonly guards: Guards,
  ) {}

  /** Gives leave, or the result of an action that is not to be done. `outerRisk` is set for a part of another action. */
  async authorize(action: AnyAction, options: ExecuteOptions, outerRisk?: Risk): Promise<Authorization | ActionResult> {
    const { policy, network } = this.guards;
    const traits = this.actions.traitsOf(action);
    this.#checkWritten(action);
    if (isPassive(traits)) return { action };

    const isDry = policy.dryRun && !options.opening && action.command !== 'script';
    const mayAsk = policy.confirm && !options.opening && !options.approved && !policy.dryRun;
    const mayBeRefused =
      (network.active && traits.effect === 'navigate') || (this.session.redactor.hasSecrets && traits.movesText);
    if (!isDry && !mayAsk && !mayBeRefused) return { action };

    // Refusals come first, so that nobody is asked to allow what would be refused anyway.
    const inspection = await this.#inspectAndCheck(action, options);
    if (isDry) return dryResult(inspection.proposed);
    if (!mayAsk || !this.#needsApproval(inspection, options, outerRisk)) return { action, inspection };
    return this.#seekApproval(action, inspection, options, policy.confirmWhen === 'batch' && !outerRisk);
  }

  /** Throws if the action's target is not found. */
  async inspect(action: AnyAction, { variables, signal }: ExecuteOptions): Promise<Inspection> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await abortable(inspect(this.session, this.actions, fillAction(action, variables)), signal);
      } catch (cause) {
        if (!(cause instanceof TabwrightError)) throw new TabwrightError('unknown', causeOf(cause), { cause });
        if (cause.kind !== 'stale' || attempt === INSPECT_ATTEMPTS) throw cause;
      }
    }
  }

  /** Refuses what can be told to be wrong from the action as it was written. */
  #checkWritten(action: AnyAction): void {
    if (this.actions.custom(action)) return;
    const { vault } = this.guards;
    const { literalField } = this.actions.traitsOf(action);
    const [name] = literalField ? vault.namedIn(JSON.stringify(action[literalField] ?? '')) : [];
    if (name)
      throw new TabwrightError('policy', `{{${name}}} is a secret, and can only be entered with the type command.`);
  }

  /** Refuses what can be told to be wrong from the page. */
  async #inspectAndCheck(action: AnyAction, options: ExecuteOptions): Promise<Inspection> {
    const inspection = await this.inspect(action, options);
    if (this.actions.custom(action) || !isBuiltIn(action)) return inspection;
    const { policy, vault, network } = this.guards;
    const { proposed, subject, target } = inspection;
    if (subject.address) {
      checkAddress(new URL(subject.address));
      await network.checkOpening(subject.address);
    }
    if (isCommand(proposed.action, 'upload'))
      await Promise.all(
        proposed.action.files.map((file) =>
          pathToUpload(file, { session: this.session, policy, signal: options.signal }),
        ),
      );
    if (action.command === 'type' && target)
      vault.checkOrigin(vault.namedIn(action.text), await target.frame.call('documentOrigin'));
    if (this.actions.traitsOf(action).movesText) await this.#protectSecretText(action, inspection);
    return inspection;
  }

  /** A secret that was copied could be pasted anywhere, and one that was cut short would no longer be recognised. */
  async #protectSecretText(action: AnyAction, { tab, target }: Inspection): Promise<void> {
    const { redactor } = this.session;
    const leavesText = isCommand(action, 'press') && (onlyMoves(action.key) || chordOf(action.key) === 'Enter');
    if (!redactor.hasSecrets || leavesText || tab.dialog) return;
    const text = await (target?.frame ?? (await tab.mainFrame())).call('textWithinReach', target?.key);
    if (redactor.holdsSecret(text))
      throw new TabwrightError(
        'policy',
        'That field or the selected text holds a secret, which cannot be copied or edited; use type to replace it.',
      );
  }

  #needsApproval({ proposed, identity }: Inspection, { batch }: ExecuteOptions, outerRisk: Risk | undefined): boolean {
    const { confirmWhen = 'always' } = this.guards.policy;
    const { action, risk } = proposed;
    // Each of a script's actions is asked about in its turn.
    if (confirmWhen === 'always') return action.command !== 'script';
    if (confirmWhen === 'risky' || outerRisk) return risk === 'unknown' || (risk !== 'none' && risk !== outerRisk);

    const allowed = (batch && this.#allowed.get(batch)) ?? [];
    const index = allowed.findIndex((each) => isDeepStrictEqual(each.proposed.action, action));
    const [shown] = index < 0 ? [] : allowed.splice(index, 1);
    // What has turned out risky in a way that was not shown is not covered.
    return !shown || (risk !== 'none' && shown.identity !== identity);
  }

  async #seekApproval(
    action: AnyAction,
    shown: Inspection,
    options: ExecuteOptions,
    forBatch: boolean,
  ): Promise<Authorization | ActionResult> {
    const { proposed } = shown;
    const terms = await approvalTerms(shown);
    const verdict = await this.#ask(shown, forBatch ? await this.#foresee(action, options) : [], options);
    const { risk, element } = proposed;
    const about = element && { element };
    if (verdict === 'deny') return { ...denied(describe(proposed)), ...about };
    if (verdict === 'defer')
      return {
        ...failed({ kind: 'paused', message: `Waiting for approval of ${describe(proposed)}.` }),
        ...about,
        pending: { kind: 'approval', action, risk, ...about },
      };

    const now = await this.inspect(action, options).catch((error) => {
      if (!isKind(error, 'not_found', 'ambiguous')) throw error;
    });
    const isSameTarget = now?.identity === shown.identity && now.target?.frame === shown.target?.frame;
    if (!isSameTarget || changedTerm(terms, await approvalTerms(now)))
      throw new TabwrightError(
        'stale',
        `The page changed while ${describe(proposed)} waited for approval, so nothing was done. Look again.`,
      );
    if (verdict === 'allow' || isDeepStrictEqual(verdict, proposed.action)) return { action, inspection: now };

    const edited = keepAsText(this.actions.parse(verdict), options.variables);
    this.#checkWritten(edited);
    return { action: edited, inspection: await this.#inspectAndCheck(edited, options) };
  }

  /** `later` are the actions of its batch that the answer is to cover too. */
  async #ask({ proposed, subject }: Inspection, later: Foreseen[], options: ExecuteOptions): Promise<Verdict> {
    const { policy } = this.guards;
    const { signal, runId, batch, offTheClock = (waiting) => waiting } = options;
    const all = [proposed, ...later.map((each) => each.proposed)];
    // A copy, so that changing it changes nothing.
    const request: ConfirmRequest<AnyCommand> = structuredClone({
      ...proposed,
      url: this.session.redactor.clean(subject.url),
      ...(policy.confirmWhen === 'batch' && { batch: all, risk: gravest(all.map(({ risk }) => risk)) }),
      ...(runId && { runId }),
    });
    let answer: ConfirmAnswer | undefined;
    try {
      answer = await offTheClock(abortable(Promise.resolve(policy.confirm?.(request, { signal })), signal));
    } catch (cause) {
      checkSignal(signal);
      throw new TabwrightError('hook', `policy.confirm threw, so nothing was done: ${messageOf(cause)}`, { cause });
    }
    const verdict = verdictOf(answer);
    if (batch && later.length) this.#allowed.set(batch, verdict === 'allow' ? later : []);
    return verdict;
  }

  /** The actions that follow `action` in its batch, as far as the page can tell yet. */
  async #foresee(action: AnyAction, options: ExecuteOptions): Promise<Foreseen[]> {
    const batch = (options.batch ?? []).flatMap((each) => {
      try {
        return this.actions.parse(each);
      } catch {
        return [];
      }
    });
    const position = batch.findIndex((each) => isDeepStrictEqual(each, action));
    const later =
      position < 0 ? [] : batch.slice(position + 1).filter((each) => !isPassive(this.actions.traitsOf(each)));
    const unseen = (each: AnyAction): Foreseen => {
      checkSignal(options.signal);
      return { proposed: this.session.redactor.hide({ action: fillAction(each, options.variables), risk: 'unknown' }) };
    };
    return Promise.all(later.map((each) => this.inspect(each, options).catch(() => unseen(each))));
  }
}

/** Tells of an edit. The row is named, since the buttons of two rows read the same. */
export function editNotice(element: { row?: string } | undefined): string {
  return `The user changed the action${element?.row ? `, which is now in the row ${quote(element.row, 120)}` : ''}.`;
}

export function denied(what: string): ActionResult {
  return failed({ kind: 'policy', message: `The user did not allow ${what}. Do not try it another way.` });
}

function verdictOf(answer: ConfirmAnswer | undefined): Verdict {
  if (typeof answer === 'boolean') return answer ? 'allow' : 'deny';
  if (answer === 'allow' || answer === 'deny' || answer === 'defer') return answer;
  if (typeof answer?.command === 'string') return answer;
  throw new TabwrightError(
    'hook',
    `policy.confirm must answer 'allow', 'deny', 'defer' or an action, not ${JSON.stringify(answer)}. Nothing was done.`,
  );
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
