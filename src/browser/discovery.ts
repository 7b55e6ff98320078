// What only the debugging protocol can tell about a document: its listeners, closed shadow roots and frames.
import { ignore } from '../core/deadline.ts';
import type { FrameContext } from './frame-context.ts';

const POINTER_EVENTS = new Set([
  'click',
  'dblclick',
  'mousedown',
  'mouseup',
  'pointerdown',
  'pointerup',
  'contextmenu',
]);
const KEY_EVENTS = new Set(['keydown', 'keypress', 'keyup']);
/** Each takes a round trip, once. Any beyond these are taken up by later observations. */
const MOST_NEW_LISTENERS = 1_000;

const adopted = new WeakMap<FrameContext, Set<number>>();
let lastGroup = 0;

/**
 * Tells the document's world which elements listen to the pointer, and returns whether any are news to it. The question must be put through a handle in the
 * page's own world: with `pierce`, one from an isolated world crashes the renderer at its next garbage collection.
 */
export function discoverListeners(frame: FrameContext): Promise<boolean> {
  return frame.ask(async ({ document, api, contextId }) => {
    const { listeners } = await frame.cdp.send('DOMDebugger.getEventListeners', {
      objectId: document,
      depth: -1,
      pierce: true,
    });
    const known = adopted.get(frame);
    const current = new Set(
      listeners.flatMap(({ type, backendNodeId }) => (POINTER_EVENTS.has(type) && backendNodeId) || []),
    );
    const fresh = [...current].filter((node) => !known?.has(node));
    for (const node of fresh.splice(MOST_NEW_LISTENERS)) current.delete(node);
    await adopt(frame, api, contextId, fresh);
    adopted.set(frame, current);
    return fresh.length > 0;
  });
}

export function listensForKeys(frame: FrameContext): Promise<boolean> {
  return frame.ask(async ({ document, window }) => {
    const ask = (objectId: string) =>
      frame.cdp.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true });
    const answers = await Promise.all([ask(document), ask(window)]);
    return answers.some(({ listeners }) => listeners.some(({ type }) => KEY_EVENTS.has(type)));
  });
}

export function hasBeenSearched(frame: FrameContext): boolean {
  return adopted.has(frame);
}

/** Checks the elements that the last walk suspected. Returns whether any had a closed shadow root. */
export function discoverClosedRoots(frame: FrameContext): Promise<boolean> {
  return frame.ask(({ api, contextId }) =>
    withGroup(frame, async (group) => {
      const { objectId = '' } = await frame.invoke(api, 'takeSuspects', [], group);
      const { result } = await frame.cdp.send('Runtime.getProperties', { objectId, ownProperties: true });
      const hosts = result.flatMap(({ value }) => (value?.subtype === 'node' && value.objectId) || []);
      const described = await Promise.all(
        hosts.map((host) => frame.cdp.send('DOM.describeNode', { objectId: host, depth: 0, pierce: true })),
      );
      const roots = described
        .flatMap(({ node }) => node.shadowRoots ?? [])
        .filter((root) => root.shadowRootType === 'closed');
      await adopt(
        frame,
        api,
        contextId,
        roots.map((root) => root.backendNodeId),
      );
      return roots.length > 0;
    }),
  );
}

export function frameIdOf(frame: FrameContext, key: number): Promise<string | undefined> {
  return frame.ask(({ api }) =>
    withGroup(frame, async (group) => {
      const { objectId } = await frame.invoke(api, 'elementOf', [{ value: key }], group);
      return (await frame.cdp.send('DOM.describeNode', { objectId })).node.frameId;
    }),
  );
}

async function adopt(frame: FrameContext, api: string, executionContextId: number, nodes: number[]): Promise<void> {
  if (!nodes.length) return;
  await withGroup(frame, async (objectGroup) => {
    const resolved = await Promise.all(
      nodes.map((backendNodeId) =>
        frame.cdp.send('DOM.resolveNode', { backendNodeId, executionContextId, objectGroup }).catch(ignore),
      ),
    );
    const args = resolved.flatMap((node) => (node?.object.objectId ? [{ objectId: node.object.objectId }] : []));
    await frame.invoke(api, 'adopt', args);
  });
}

async function withGroup<T>(frame: FrameContext, use: (group: string) => Promise<T>): Promise<T> {
  const group = `tabwright-${++lastGroup}`;
  try {
    return await use(group);
  } finally {
    frame.release(group);
  }
}
