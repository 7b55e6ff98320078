// Which of a page's scripts would hear an action. Only the debugging protocol can tell.
import { randomUUID } from 'node:crypto';
import type { FrameContext } from './frame-context.ts';

export interface Listener {
  /** It hears keys; or the pointer, and the changes that either makes. */
  kind: 'key' | 'pointer';
  /** Its source, if it is on the element or inside it. One that is further out serves many elements. */
  code?: string;
}

const KEY_EVENT = /^key(down|press|up)$/;
const POINTER_EVENT =
  /^((aux|dbl)?click|(mouse|pointer)(down|up)|touch(start|end)|contextmenu|dragend|drop|change|(before)?input|toggle|command|hashchange)$/;

/** Runs in the page's own world, whose listeners are the ones that matter. */
const ANCESTORS = `function () {
  const found = [];
  for (let at = this; (at = at.assignedSlot ?? at.parentNode ?? at.host) instanceof Node && !found.includes(at); ) found.push(at);
  return found;
}`;

/** The listeners on an element, inside it and on all that its events pass through. Without a `key`, on the body. */
export function listenersOf(frame: FrameContext, key?: number): Promise<Listener[]> {
  const { cdp } = frame;
  const objectGroup = randomUUID();
  const on = async (objectId: string, isOwn: boolean): Promise<Listener[]> => {
    const reach = isOwn ? { depth: -1, pierce: true } : { depth: 0 };
    const { listeners } = await cdp.send('DOMDebugger.getEventListeners', { objectId, ...reach });
    return listeners.flatMap(({ type, handler }): Listener[] => {
      const code = isOwn ? (handler?.description ?? '') : undefined;
      if (KEY_EVENT.test(type)) return [{ kind: 'key', code }];
      return POINTER_EVENT.test(type) ? [{ kind: 'pointer', code }] : [];
    });
  };
  return frame
    .ask(async ({ api, window }) => {
      const isolated = await frame.invoke(api, 'elementOrBody', [{ value: key }], objectGroup);
      const { backendNodeId } = (await cdp.send('DOM.describeNode', { objectId: isolated.objectId })).node;
      const { objectId = '' } = (await cdp.send('DOM.resolveNode', { backendNodeId, objectGroup })).object;
      const list = await cdp.send('Runtime.callFunctionOn', { objectId, functionDeclaration: ANCESTORS, objectGroup });
      const { result } = await cdp.send('Runtime.getProperties', {
        objectId: list.result.objectId ?? '',
        ownProperties: true,
      });
      const ancestors = result.flatMap(({ value }) => (value?.subtype === 'node' && value.objectId) || []);
      const found = await Promise.all([on(objectId, true), ...[...ancestors, window].map((each) => on(each, false))]);
      return found.flat();
    })
    .finally(() => frame.release(objectGroup));
}

const hearingKeys = new WeakSet<FrameContext>();

/** Whether anything in the document listens for keys, or has. A no is never kept, since the focus may add a listener. */
export async function listensForKeys(frame: FrameContext): Promise<boolean> {
  if (hearingKeys.has(frame)) return true;
  const ask = (objectId: string) =>
    frame.cdp.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true });
  const answers = await frame.ask(({ document, window }) => Promise.all([ask(document), ask(window)]));
  if (answers.some(({ listeners }) => listeners.some(({ type }) => KEY_EVENT.test(type)))) hearingKeys.add(frame);
  return hearingKeys.has(frame);
}
