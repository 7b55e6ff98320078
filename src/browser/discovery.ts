// What only the debugging protocol can tell about a document: its listeners, closed shadow roots and frames.
import { ignore } from '../core/deadline.ts';
import type { FrameContext } from './frame-context.ts';
import type { ListenerKind } from './in-page/registry.ts';
import type { Walked } from './kept-walk.ts';

const KINDS = new Map<string, ListenerKind>([
  ['click', 'click'],
  ['contextmenu', 'click'],
  ['dblclick', 'dblclick'],
  ['mousedown', 'press'],
  ['mouseup', 'press'],
  ['pointerdown', 'press'],
  ['pointerup', 'press'],
  ['dragover', 'drop'],
  ['wheel', 'wheel'],
]);
/** A framework listens at its root for every kind of event there is, which says nothing of that element. */
const MOST_EVENT_TYPES = 40;
/** Each takes a round trip, once. Any beyond these are taken up by later observations. */
const MOST_NEW_LISTENERS = 1_000;

/** For each document, the kinds that it has been told each node listens for. */
const adopted = new WeakMap<FrameContext, Map<number, ListenerKind[]>>();
/** For each document, the walk after which a search last found nothing new. */
const searchedAfter = new WeakMap<FrameContext, Omit<Walked<unknown>, 'value'>>();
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
    const current = kindsByNode(listeners);
    const fresh = [...current.keys()].filter((node) => String(known?.get(node)) !== String(current.get(node)));
    for (const node of fresh.splice(MOST_NEW_LISTENERS)) current.delete(node);
    await withNodes(frame, contextId, fresh, (found) => {
      const kinds = [...found.keys()].map((node) => current.get(node));
      return frame.invoke(api, 'adoptListeners', [{ value: kinds }, ...found.values()]);
    });
    adopted.set(frame, current);
    return fresh.length > 0;
  });
}

/**
 * Like `discoverListeners`, unless none can have come: the browser counts as many as before, has collected no garbage
 * that could have made up for a new one, and no element has appeared that could have brought its own.
 */
export async function discoverNewListeners(
  frame: FrameContext,
  { value: _, ...walked }: Walked<unknown>,
): Promise<boolean> {
  const last = searchedAfter.get(frame);
  const isSame = last?.listeners === walked.listeners && last.arrivals === walked.arrivals && last.heap <= walked.heap;
  searchedAfter.delete(frame);
  if (!isSame && (await discoverListeners(frame))) return true;
  searchedAfter.set(frame, walked);
  return false;
}

function kindsByNode(listeners: Array<{ type: string; backendNodeId?: number }>): Map<number, ListenerKind[]> {
  const types = new Map<number, Set<string>>();
  for (const { type, backendNodeId: node } of listeners)
    if (node) types.set(node, (types.get(node) ?? new Set()).add(type));
  const kinds = new Map<number, ListenerKind[]>();
  for (const [node, heard] of types) {
    const own = new Set([...heard].flatMap((type) => KINDS.get(type) ?? []));
    if (own.size && heard.size <= MOST_EVENT_TYPES) kinds.set(node, [...own]);
  }
  return kinds;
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
      const nodes = roots.map((root) => root.backendNodeId);
      await withNodes(frame, contextId, nodes, (found) => frame.invoke(api, 'adoptRoots', [...found.values()]));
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

/** Gives `use` a handle in our own world for each of the nodes that is still there. */
async function withNodes(
  frame: FrameContext,
  executionContextId: number,
  nodes: number[],
  use: (found: Map<number, { objectId: string }>) => Promise<unknown>,
): Promise<void> {
  if (!nodes.length) return;
  await withGroup(frame, async (objectGroup) => {
    const found = new Map<number, { objectId: string }>();
    const resolve = async (backendNodeId: number): Promise<void> => {
      const { object } = await frame.cdp.send('DOM.resolveNode', { backendNodeId, executionContextId, objectGroup });
      if (object.objectId) found.set(backendNodeId, { objectId: object.objectId });
    };
    await Promise.all(nodes.map((node) => resolve(node).catch(ignore)));
    await use(found);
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
