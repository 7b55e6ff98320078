import pLimit from 'p-limit';
import type { Session } from '../browser/session.ts';
import { ignore } from '../core/deadline.ts';
import { causeOf, TabwrightError } from '../core/errors.ts';
import { type BlockedRequest, Interceptor } from './interceptor.ts';
import { isNetworkAddress } from './origins.ts';
import { limitsOrigins, type Policy, refusalOf } from './policy.ts';
import { type HostResolver, PublicOnly, resolveWithSystem, scopeOf } from './private-network.ts';
import { socketLimits } from './socket-rules.ts';

const bySession = new WeakMap<Session, NetworkGuard>();
const MOST_KEPT = 100;

/** The network policies of all the executors on one session. A request must pass every one. */
export class NetworkGuard {
  /** A look-up from here would go round a proxy, and say nothing of what the proxy reaches. */
  resolveHost: HostResolver = async (host) => (this.session.isProxied ? [] : resolveWithSystem(host));
  readonly #members = new Map<object, { policy: Policy; onRefusal(refusal: BlockedRequest): void }>();
  #interceptor: Interceptor | undefined;
  /** The last change to the interceptor, or nothing if the policies have changed since. */
  #enforcing: Promise<void> | undefined;
  readonly #inTurn = pLimit(1);
  #refusals: BlockedRequest[] = [];
  /** The run in progress. One that began on a blank page has yet to start anywhere. */
  #run: { named: string[]; hasStarted: boolean; rule?: PublicOnly } | undefined;

  private constructor(private readonly session: Session) {}

  static of(session: Session): NetworkGuard {
    const guard = bySession.get(session) ?? new NetworkGuard(session);
    bySession.set(session, guard);
    return guard;
  }

  /** Whether `checkOpening` has anything to do. */
  get active(): boolean {
    return this.#hasLimits() || this.#run?.hasStarted === false;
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

  /**
   * Until `endRun`, a run whose `start` is public reaches no private address but the `named` origins. Without a start,
   * the first address that it is at or opens counts. An allow-list says all this for itself.
   */
  async beginRun(start: string | undefined, named: string[]): Promise<void> {
    if (this.#hasAllowList()) return;
    this.#run = { named, hasStarted: false };
    await this.#startAt(start);
  }

  async endRun(): Promise<void> {
    const rule = this.#run?.rule;
    this.#run = undefined;
    if (!rule) return;
    this.#enforcing = undefined;
    await this.enforce().catch(ignore);
  }

  /** Resolves once the browser keeps to the policies as they are now. No action may be done before that. */
  async enforce(): Promise<void> {
    if (this.session.tabs.length) await this.#startAt(this.session.page.url());
    this.#enforcing ??= this.#inTurn(() => this.#apply()).catch((cause) => {
      this.#enforcing = undefined;
      throw cause instanceof TabwrightError
        ? cause
        : new TabwrightError('browser', `The network policy could not be set up: ${causeOf(cause)}`, { cause });
    });
    return this.#enforcing;
  }

  /** Refuses an address before the browser has so much as looked up its host. */
  async checkOpening(url: string): Promise<void> {
    await this.#startAt(url);
    await this.enforce();
    const reason = await this.#reasonAgainst(url, false);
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

  #hasAllowList(): boolean {
    return this.#policies().some(({ allowedOrigins }) => allowedOrigins);
  }

  #hasLimits(): boolean {
    return this.#policies().length > 0 || this.#run?.rule !== undefined;
  }

  async #startAt(url = ''): Promise<void> {
    const run = this.#run;
    if (!run || run.hasStarted || !isNetworkAddress(url)) return;
    run.hasStarted = true;
    if ((await scopeOf(url, this.resolveHost)) !== 'public') return;
    run.rule = new PublicOnly([...run.named, new URL(url).origin], this.resolveHost);
    this.#enforcing = undefined;
  }

  #listedReason(url: string, isAsset: boolean): string | undefined {
    return this.#policies()
      .map((policy) => refusalOf(policy, url, isAsset))
      .find(Boolean);
  }

  async #reasonAgainst(url: string, isAsset: boolean): Promise<string | undefined> {
    return this.#listedReason(url, isAsset) ?? this.#run?.rule?.refusalOf(url);
  }

  async #apply(): Promise<void> {
    if (!this.#hasLimits()) {
      await this.#interceptor?.stop();
      this.#interceptor = undefined;
    } else if (this.#interceptor) await this.#interceptor.update();
    else
      this.#interceptor = await Interceptor.start(this.session, {
        reasonAgainst: (url, isAsset) => this.#reasonAgainst(url, isAsset),
        isPlainlyAllowed: (url, isAsset) => !this.#listedReason(url, isAsset) && (this.#run?.rule?.allows(url) ?? true),
        socketLimits: () => socketLimits(this.#policies(), this.#hasAllowList() ? undefined : this.#run?.rule?.named),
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
