// An approval is for one action on one form. These record that form, and tell later whether it is still the same.

import { z } from 'zod';
import type { FormState } from '../browser/in-page/effects.ts';
import type { Session } from '../browser/session.ts';
import type { AnyAction, Variables } from '../core/action.ts';
import { isKind } from '../core/errors.ts';
import type { Executor } from '../executor/executor.ts';
import { type ApprovalTerms, approvalTerms, changedTerm, FIELDS_TERM } from '../executor/inspect.ts';
import { digest } from './digest.ts';
import { type Pinned, pin, pinnedSchema, unpin } from './pinned.ts';

export interface DeferredApproval {
  /** The action that waits, then the rest of its step. */
  actions: Pinned[];
  /** Digests, by the name of the part. Absent when the target could not be found. */
  parts?: Record<string, string>;
  /** A digest of each field. Version 1 has only the one of them all, in `parts`. */
  fields?: string[];
}

export const deferredSchema = z.looseObject({
  actions: z.array(pinnedSchema),
  parts: z.record(z.string(), z.string()).optional(),
  fields: z.array(z.string()).optional(),
});

/** Loads the page again, and fills in what had been typed. */
export type Reload = () => Promise<void>;

type Fields = FormState['fields'];

/** The actions, aimed at the page as it is now, and the terms of the first. */
interface Reading {
  actions: AnyAction[];
  terms?: ApprovalTerms;
}

/** A hidden field that may say who or what is paid must keep its value, even if the site renews it. */
const MAY_MATTER = /pay|card|recipient|beneficiar|account|iban|amount|price|total/i;

/** A shorter value that is new on every load, such as the id of the next item in a queue, is no anti-forgery token. */
const SHORTEST_TOKEN = 10;

export async function defer(
  executor: Executor,
  actions: AnyAction[],
  variables?: Variables,
): Promise<DeferredApproval> {
  const { session } = executor;
  const pinned = session.redactor.hide(actions.map((action) => pin(session, action)));
  const terms = await termsOf(executor, actions[0], variables);
  if (!terms) return { actions: pinned };
  const { [FIELDS_TERM]: fields = [], ...others } = terms;
  return {
    actions: pinned,
    parts: digestsOf(session, others),
    fields: fields.map((each) => fieldDigest(session, each)),
  };
}

/**
 * The deferred actions, aimed at the page as it is now; or what has changed since they were deferred. A page that has
 * been loaded again has a new anti-forgery token, which `reload` tells from a real change: it is new once more.
 */
export async function recheck(
  executor: Executor,
  deferred: DeferredApproval,
  variables?: Variables,
  reload?: Reload,
): Promise<{ actions: AnyAction[]; changed?: string }> {
  const first = await read(executor, deferred, variables);
  const changed = changeSince(executor.session, deferred, first);
  if (changed !== FIELDS_TERM || !reload) return { actions: first.actions, changed };
  await reload();
  const second = await read(executor, deferred, variables);
  return { actions: second.actions, changed: changeSince(executor.session, deferred, second, first) };
}

async function read(executor: Executor, deferred: DeferredApproval, variables?: Variables): Promise<Reading> {
  const actions: AnyAction[] = [];
  for (const pinned of deferred.actions) {
    const action = await unpin(executor.session, pinned).catch(unlessPageFault);
    if (!action) break;
    actions.push(action);
  }
  return { actions, terms: await termsOf(executor, actions[0], variables) };
}

function changeSince(
  session: Session,
  deferred: DeferredApproval,
  now: Reading,
  earlierLoad?: Reading,
): string | undefined {
  if (!now.terms || !deferred.parts) return 'its target';
  const { [FIELDS_TERM]: allFieldsOfVersion1, ...approved } = deferred.parts;
  const changed = changedTerm(approved, digestsOf(session, now.terms));
  if (changed) return changed;

  const fields = now.terms[FIELDS_TERM] ?? [];
  const isRenewed = ({ name, type, value }: Fields[number], index: number): boolean => {
    const before = earlierLoad?.terms?.[FIELDS_TERM]?.[index];
    const isNew = type === 'hidden' && before?.name === name && before.value !== value;
    return isNew && value.length >= SHORTEST_TOKEN && !MAY_MATTER.test(name);
  };
  if (!deferred.fields) {
    const lasting = fields.filter((field, index) => !isRenewed(field, index)).map(withoutPassword);
    return !allFieldsOfVersion1 || allFieldsOfVersion1 === digest(session, lasting) ? undefined : FIELDS_TERM;
  }
  const isSame =
    fields.length === deferred.fields.length &&
    fields.every((field, index) => isRenewed(field, index) || fieldDigest(session, field) === deferred.fields?.[index]);
  return isSame ? undefined : FIELDS_TERM;
}

async function termsOf(
  executor: Executor,
  action?: AnyAction,
  variables?: Variables,
): Promise<ApprovalTerms | undefined> {
  return action && executor.inspect(action, variables).then(approvalTerms).catch(unlessPageFault);
}

function digestsOf(session: Session, terms: ApprovalTerms): Record<string, string> {
  return Object.fromEntries(Object.entries(terms).map(([name, term]) => [name, digest(session, term)]));
}

/** A secret is digested as its `{{name}}`. Any other password could be guessed from its digest. */
function fieldDigest(session: Session, field: Fields[number]): string {
  return digest(session, session.redactor.holdsSecret(field.value) ? field : withoutPassword(field));
}

function withoutPassword(field: Fields[number]): Fields[number] {
  return field.type === 'password' ? { ...field, value: field.value && 'filled' } : field;
}

function unlessPageFault(error: unknown): undefined {
  if (isKind(error, 'not_found', 'ambiguous', 'stale', 'dialog', 'timeout', 'invalid')) return undefined;
  throw error;
}
