// An approval is for one action on one form. These record that form, and tell later whether it is still the same.

import { z } from 'zod';
import type { Action, Variables } from '../core/action.ts';
import { isKind } from '../core/errors.ts';
import type { Executor } from '../executor/executor.ts';
import { approvalTerms, changedTerm, TOKENS_TERM } from '../executor/inspect.ts';
import { digest } from './digest.ts';
import { type Pinned, pin, pinnedSchema, unpin } from './pinned.ts';

export interface DeferredApproval {
  /** The action that waits, then the rest of its step. */
  actions: Pinned[];
  /** Digests, by the name of the part. Absent when the target could not be found. */
  parts?: Record<string, string>;
}

export const deferredSchema = z.looseObject({
  actions: z.array(pinnedSchema),
  parts: z.record(z.string(), z.string()).optional(),
});

export async function defer(executor: Executor, actions: Action[], variables?: Variables): Promise<DeferredApproval> {
  const { session } = executor;
  const pinned = session.redactor.hide(actions.map((action) => pin(session, action)));
  return { actions: pinned, parts: actions[0] && (await partsOf(executor, actions[0], variables)) };
}

/** The deferred actions, aimed at the page as it is now; or what has changed since they were deferred. */
export async function recheck(
  executor: Executor,
  deferred: DeferredApproval,
  variables?: Variables,
): Promise<{ actions: Action[]; changed?: string }> {
  const actions: Action[] = [];
  for (const pinned of deferred.actions) {
    const action = await unpin(executor.session, pinned).catch(unlessPageFault);
    if (!action) break;
    actions.push(action);
  }
  const now = actions[0] && (await partsOf(executor, actions[0], variables));
  if (!now || !deferred.parts) return { actions, changed: 'its target' };
  return { actions, changed: changedTerm(deferred.parts, now) };
}

async function partsOf(executor: Executor, action: Action, variables?: Variables): Promise<DeferredApproval['parts']> {
  const terms = await executor.inspect(action, variables).then(approvalTerms).catch(unlessPageFault);
  if (!terms) return undefined;
  const lasting = Object.entries(terms).filter(([name]) => name !== TOKENS_TERM);
  return Object.fromEntries(lasting.map(([name, term]) => [name, digest(executor.session, term)]));
}

function unlessPageFault(error: unknown): undefined {
  if (isKind(error, 'not_found', 'ambiguous', 'stale', 'dialog', 'timeout', 'invalid')) return undefined;
  throw error;
}
