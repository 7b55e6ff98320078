// Request interception never sees a WebSocket. Network emulation does, but it is set for one tab or remote frame at
// a time, so each new one is held at its start until it has the rules. A dedicated worker shares its frame's.
import { ignore } from '../core/deadline.ts';
import { DocumentGuard } from './document-guard.ts';
import type { SocketLimits } from './socket-rules.ts';
import type { CdpMessage, Channel, TargetInfo, Targets } from './targets.ts';

interface Arrival {
  sessionId: string;
  targetInfo: TargetInfo;
}

/** A tab or a remote frame that has the rules. */
interface Covered {
  channel: Channel;
  documents: DocumentGuard;
}

/** The events that are listened for, by their parameters. */
interface Heard extends Partial<Arrival> {
  url?: string;
  issue?: { details: { contentSecurityPolicyIssueDetails?: { blockedURL?: string } } };
  ruleSet?: { backendNodeId?: number };
}

const HOLD = { autoAttach: true, waitForDebuggerOnStart: true };
const HOLD_TABS = { ...HOLD, flatten: true, filter: [{ type: 'page' }] };
const START = JSON.stringify({ id: 1, method: 'Runtime.runIfWaitingForDebugger' });
const UNTHROTTLED = { latency: 0, downloadThroughput: -1, uploadThroughput: -1 };

let hasWarned = false;

export class SocketGuard {
  readonly #channels = new Map<string, Promise<Covered | undefined>>();
  #limits: SocketLimits = { rules: [] };

  constructor(
    private readonly targets: Targets,
    private readonly isGuarded: (target: TargetInfo) => boolean,
    private readonly onSocket: (url: string) => void,
  ) {}

  async start(limits: SocketLimits): Promise<void> {
    const { cdp } = this.targets;
    this.#limits = limits;
    cdp.on('Target.targetDestroyed', ({ targetId }) => this.#channels.delete(targetId));
    cdp.on('Target.attachedToTarget', async ({ sessionId, targetInfo, waitingForDebugger }) => {
      if (this.isGuarded(targetInfo)) await this.#cover(targetInfo);
      if (waitingForDebugger) await this.#release({ sessionId, targetInfo }).catch(ignore);
    });
    await cdp.send('Target.setDiscoverTargets', { discover: true });
    await cdp.send('Target.setAutoAttach', HOLD_TABS);
    await Promise.all(this.#channels.values());
  }

  async update(limits: SocketLimits): Promise<void> {
    this.#limits = limits;
    await Promise.all(
      [...this.#channels.values()].map((channel) => channel.then((each) => each && this.#apply(each)).catch(ignore)),
    );
  }

  /** Playwright cannot speak to the session that holds a tab, so the tab cannot be told to start. */
  async #release({ sessionId, targetInfo }: Arrival): Promise<unknown> {
    const { cdp } = this.targets;
    if (targetInfo.canAccessOpener) return cdp.send('Target.detachFromTarget', { sessionId });
    // Any other tab has its first request held, until the holding of all tabs is switched off.
    await Promise.all(this.#channels.values());
    return Promise.all([
      cdp.send('Target.setAutoAttach', { autoAttach: false, waitForDebuggerOnStart: false, flatten: true }),
      cdp.send('Target.setAutoAttach', HOLD_TABS),
    ]);
  }

  #cover({ targetId }: TargetInfo): Promise<unknown> {
    const covering = this.#channels.get(targetId) ?? this.#connect(targetId).catch(ignore);
    this.#channels.set(targetId, covering);
    return covering;
  }

  async #connect(targetId: string): Promise<Covered> {
    const channel = await this.targets.connect(targetId, (event) => this.#hear(covered, event).catch(ignore));
    const covered: Covered = { channel, documents: new DocumentGuard(channel) };
    // The browser acts on these in order and at once, but the replies come from a page that may be held or busy.
    channel
      .send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 0 })
      .catch(ignore);
    channel.send('Target.setAutoAttach', { ...HOLD, flatten: false, filter: [{ type: 'iframe' }] }).catch(ignore);
    await this.#apply(covered);
    return covered;
  }

  async #apply({ channel, documents }: Covered): Promise<void> {
    const { rules, csp } = this.#limits;
    documents.limitSockets(csp);
    const matchedNetworkConditions = rules.map((rule) => ({ ...rule, ...UNTHROTTLED }));
    const reply = await channel.send('Network.emulateNetworkConditionsByRule', { matchedNetworkConditions });
    if (!reply?.error || hasWarned) return;
    hasWarned = true;
    process.emitWarning(`This browser cannot block WebSockets by their address (${reply.error.message}); update it.`);
  }

  async #hear({ channel, documents }: Covered, { method, params }: CdpMessage): Promise<void> {
    const { url, issue, ruleSet, sessionId, targetInfo } = params as Heard;
    const socket =
      method === 'Network.webSocketCreated' ? url : issue?.details.contentSecurityPolicyIssueDetails?.blockedURL;
    if (socket?.startsWith('ws')) this.onSocket(socket);
    if (ruleSet?.backendNodeId) await documents.withdrawRules(ruleSet.backendNodeId);
    if (method !== 'Target.attachedToTarget' || !targetInfo) return;
    await this.#cover(targetInfo);
    await channel.send('Target.sendMessageToTarget', { sessionId, message: START }).catch(ignore);
  }
}
