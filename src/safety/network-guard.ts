import pLimit from 'p-limit';
import type { Session } from '../browser/session.ts';
import { ignore } from '../core/deadline.ts';
import { causeOf, TabwrightError } from '../core/errors.ts';
import { type BlockedRequest, Interceptor } from './interceptor.ts';
import { limitsOrigins, type Policy, refusalOf } from './policy.ts';

const bySession = new WeakMap<Session, NetworkGuard>();
const MOST_KEPT = 100;

/** The network policies of all the executors on one session. A request must pass every one. */
export class NetworkGuard {
  readonly #members = new Map<object, { policy: Policy; onRefusal(refusal: BlockedRequest): void }>();
  #interceptor: Interceptor | undefined;
  /** The last change to the interceptor, or nothing if the policies have changed since. */
  #enforcing: Promise<void> | undefined;
  readonly #inTurn = pLimit(1);
  #refusals: BlockedRequest[] = [];

  private constructor(private readonly session: Session) {}

  static of(session: Session): NetworkGuard {
    const guard = bySession.get(session) ?? new NetworkGuard(session);
    bySession.set(session, guard);
    return guard;
  }

  get active(): boolean {
    return this.#policies().length > 0;
  }

  /** The policy takes hold at once if the browser is running, and otherwise with the first action. */
  join(member: object, policy: Policy, onRefusal: (refusal: BlockedRequest) => void): void {
    this.#members.set(member, { policy, onRefusal });
    if (!limitsOrigins(policy)) return;
    this.#enforcing = undefined;
    if (this.session.tabs.length) this.enforce().catch(ignore);
  }

  async leave(member: object): Promise<void> {
    const { policy = {} } = this.#members.get(member) ?? {};
    this.#members.delete(member);
    if (!limitsOrigins(policy)) return;
    this.#enforcing = undefined;
    await this.enforce().catch(ignore);
  }

  /** Resolves once the browser keeps to the policies as they are now. No action may be done before that. */
  enforce(): Promise<void> {
    this.#enforcing ??= this.#inTurn(() => this.#apply()).catch((cause) => {
      this.#enforcing = undefined;
      throw cause instanceof TabwrightError
        ? cause
        : new TabwrightError('browser', `The network policy could not be set up: ${causeOf(cause)}`, { cause });
    });
    return this.#enforcing;
  }

  /** Refuses an address before the browser has so much as looked up its host. */
  checkOpening(url: string): void {
    const reason = this.#policies()
      .map((policy) => refusalOf(policy, url))
      .find(Boolean);
    if (!reason) return;
    this.#refuse({ url, reason, opens: true });
    throw new TabwrightError('policy', `The address cannot be opened: ${this.session.redactor.clean(reason)}.`);
  }

  /** What has been stopped since this was last asked. */
  takeRefusals(): BlockedRequest[] {
    const refusals = this.#refusals;
    this.#refusals = [];
    return refusals;
  }

  #policies(): Policy[] {
    return [...this.#members.values()].map(({ policy }) => policy).filter(limitsOrigins);
  }

  async #apply(): Promise<void> {
    if (!this.active) {
      await this.#interceptor?.stop();
      this.#interceptor = undefined;
    } else if (this.#interceptor) await this.#interceptor.update();
    else
      this.#interceptor = await Interceptor.start(this.session, {
        policies: () => this.#policies(),
        onRefusal: this.#refuse,
      });
  }

  readonly #refuse = ({ url, reason, opens }: BlockedRequest): void => {
    const { clean } = this.session.redactor;
    const refusal = { url: clean(url), reason: clean(reason), opens };
    if (opens || this.#refusals.length < MOST_KEPT) this.#refusals = [...this.#refusals.slice(-MOST_KEPT), refusal];
    for (const { onRefusal } of this.#members.values()) onRefusal(refusal);
  };
}
