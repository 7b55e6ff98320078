// Two kinds of traffic pass both interception and emulation, and can only be stopped from inside a document: what its
// speculation rules prefetch, and the sockets of a frame or a worker that starts without a request to hold it by.
import source from '../browser/in-page/document-guard.ts?page';
import { ignore } from '../core/deadline.ts';
import type { CdpMessage, Channel } from './targets.ts';

const WORLD = 'tabwright guard';

/** Guards the documents of one tab or remote frame, present and to come. */
export class DocumentGuard {
  #csp: string | undefined;
  #cspScript: Promise<CdpMessage | undefined> | undefined;

  constructor(private readonly channel: Channel) {
    channel.send('Page.enable', {}).catch(ignore);
    channel.send('Preload.enable', {}).catch(ignore);
    this.#runInEach('ignoreSpeculationRules()');
  }

  /** A document that has been given a policy keeps it for as long as it lives. */
  limitSockets(csp: string | undefined): void {
    if (csp === this.#csp) return;
    this.#cspScript
      ?.then((reply) => this.channel.send('Page.removeScriptToEvaluateOnNewDocument', { ...reply?.result }))
      .catch(ignore);
    this.#csp = csp;
    this.#cspScript = csp ? this.#runInEach(`addCsp(${JSON.stringify(csp)})`) : undefined;
    // A socket that the policy stops is never created, and is heard of only as an issue.
    if (csp) this.channel.send('Audits.enable', {}).catch(ignore);
  }

  /** For rules in a shadow root, which the script cannot see. This also discards whatever they have fetched. */
  async withdrawRules(backendNodeId: number): Promise<void> {
    const reply = await this.channel.send('DOM.resolveNode', { backendNodeId });
    await this.channel.send('Runtime.callFunctionOn', {
      objectId: reply?.result?.object?.objectId,
      functionDeclaration: `function () { if (this.type !== 'text/plain') this.remove() }`,
    });
  }

  #runInEach(call: string): Promise<CdpMessage | undefined> {
    const script = { source: `(${source}).${call}`, worldName: WORLD, runImmediately: true };
    return this.channel.send('Page.addScriptToEvaluateOnNewDocument', script).catch(ignore);
  }
}
