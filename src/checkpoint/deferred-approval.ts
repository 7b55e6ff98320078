// An approval is for one action on one form. These record that form, and tell later whether it is still the same.
import { z } from 'zod';
import type { Action, Target, Variables } from '../core/action.ts';
import { isKind } from '../core/errors.ts';
import { fill, mapStrings } from '../core/placeholders.ts';
import { squash } from '../core/text.ts';
import { handlerFor } from '../executor/commands/index.ts';
import type { Executor } from '../executor/executor.ts';
import { TargetResolver } from '../executor/locate.ts';
import { signatureOf } from '../perception/element-identity.ts';
import { digest } from './digest.ts';
import { callState } from './page-state.ts';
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

/** Hidden fields that a site gives a new value on each load. */
const RENEWED = /csrf|xsrf|token|nonce|viewstate|eventvalidation|captcha|timestamp/i;
const CLOCK = /\b\d{1,2}:\d\d:\d\d\b/g;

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
  return {
    actions,
    changed: Object.keys({ ...now, ...deferred.parts }).find((part) => now[part] !== deferred.parts?.[part]),
  };
}

async function partsOf(executor: Executor, action: Action, variables?: Variables): Promise<DeferredApproval['parts']> {
  const parts = await describe(executor, action, variables).catch(unlessPageFault);
  return (
    parts && Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, digest(executor.session, part)]))
  );
}

async function describe({ session, actions }: Executor, action: Action, variables?: Variables): Promise<object> {
  const tab = await session.tab();
  const address = { 'the address': tab.page.url() };
  if (tab.dialog) return { ...address, 'the dialog': tab.dialog.message() };
  if (action.command === 'navigate') return address;
  const { suits, findsTarget } = handlerFor(actions, action.command);
  const target = findsTarget ? undefined : (mapStrings(action.target, (text) => fill(text, variables)) as Target);
  const located = target ? await new TargetResolver(session, tab).locate(target, suits) : undefined;
  const form = await callState(located?.frame ?? (await tab.mainFrame()), 'readForm', [], located?.key);
  return {
    ...address,
    'its target': located ? signatureOf(located.element) : '',
    'where the form is sent': form.destination,
    'a field of the form': form.fields.filter(({ name, type }) => type !== 'hidden' || !RENEWED.test(name)),
    'the text of the form': squash(form.text).replace(CLOCK, ''),
  };
}

function unlessPageFault(error: unknown): undefined {
  if (isKind(error, 'not_found', 'ambiguous', 'stale', 'dialog', 'timeout', 'invalid')) return undefined;
  throw error;
}
