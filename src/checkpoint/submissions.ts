// What a run has sent, kept apart from its steps, which a retry, a script or a rollback can hide it from.
import { z } from 'zod';
import { hasEffect, isCommand } from '../actions/commands.ts';
import { withoutFragment } from '../browser/sends.ts';
import type { Session } from '../browser/session.ts';
import { type ActionResult, type AnyAction, failed, type Variables } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import { fill, mapStrings } from '../core/placeholders.ts';
import type { Run } from '../core/run.ts';
import type { Step } from '../core/step.ts';
import { signatureOf } from '../perception/element-identity.ts';
import type { FieldEntry } from './browser-state.ts';
import { digest } from './digest.ts';
import { fillsField } from './state-tracker.ts';

export const submissionSchema = z.looseObject({
  /** A digest of the action and its element. The page's address is no part of it: a site may change that at any time. */
  place: z.string(),
  /** A digest of what had been filled in. Empty when nothing had. */
  content: z.string(),
  outcome: z.enum(['yes', 'unknown']),
  /** The action ran to its end, so the page that it left shows what became of it. */
  completed: z.boolean().optional(),
  /** It only fills a field or opens an address, so it can be done again with its requests held back. */
  light: z.boolean().optional(),
  /** It was sent with Enter, which does what the form's button does. */
  byKey: z.boolean().optional(),
  /** Digests of the URLs that it sent with GET. To open one is to send it again. */
  urls: z.array(z.string()).optional(),
  /** Its digests were made as version 1 made them. */
  isVersion1: z.boolean().optional(),
  /** Set once the page may no longer show that it was sent: `on` refuses a repeat, and `warned` asks a person. */
  guard: z.enum(['on', 'warned']).optional(),
});

export type Submission = z.infer<typeof submissionSchema>;

/** An action that is about to be done, or has been. */
export interface SubmissionAttempt {
  url: string;
  action: AnyAction;
  variables?: Variables;
  element?: PageElement;
  /** The message of the dialog that is open. */
  dialog?: string;
  entries: FieldEntry[];
}

/** A result's URLs are cut short, so no more of one is compared. */
const COMPARED_URL_LENGTH = 250;

/** With no `result`, the action is taken to be under way. */
export function submissionOf(session: Session, attempt: SubmissionAttempt, result?: ActionResult): Submission {
  const action = filled(attempt);
  const element = result?.element ?? attempt.element;
  const isTypedAndSent = isCommand(action, 'type') && action.submit === true;
  const entries = [...attempt.entries, ...(isTypedAndSent && element ? [{ action, elements: [element] }] : [])];
  // A field that was filled twice holds the second value.
  const values = new Map(entries.map((entry) => [fieldOf(entry), contentOf(filled(entry))]));
  const followsLink = isCommand(action, 'click') && /^https?:[^#]*$/.test(element?.href ?? '');
  const urls = (result?.requests ?? [])
    .filter(({ method }) => method === 'GET')
    .map(({ url }) => urlDigest(session, url));
  return {
    place: digest(session, [withoutAim(action), element && signatureOf(element), attempt.dialog]),
    content: values.size ? digest(session, [...values].sort()) : '',
    outcome: result?.submitted ?? 'unknown',
    ...(result?.ok && { completed: true }),
    ...((fillsField(action) || followsLink || hasEffect(action, 'navigate')) && !urls.length && { light: true }),
    ...((isTypedAndSent || (isCommand(action, 'press') && /(enter|return)$/i.test(action.key))) && { byKey: true }),
    ...(urls.length > 0 && { urls }),
  };
}

/** So that a value is the same whether it is written out or as `{{name}}`. */
function filled({ action, variables }: { action: AnyAction; variables?: Variables }): AnyAction {
  return mapStrings(action, (text) => fill(text, variables));
}

function fieldOf({ action, elements: [field] }: FieldEntry): string {
  return field ? signatureOf(field) : JSON.stringify(action.target);
}

function contentOf({ text, value, files, checked }: AnyAction): unknown {
  return text ?? value ?? files ?? checked ?? true;
}

/** A click is the same click however its target was written, and whether or not it spells out a default. */
function withoutAim(action: AnyAction): unknown {
  return Object.entries(action)
    .filter(([name]) => !/^(target|to|by|path|button|count|modifiers|holdMs|times)$/.test(name))
    .sort();
}

function urlDigest(session: Session, url: string): string {
  return digest(session, session.redactor.clean(withoutFragment(url)).slice(0, COMPARED_URL_LENGTH));
}

/** From now on, these cannot be sent again unless a person allows it. */
export function guard(sent: Submission[]): void {
  for (const each of sent) each.guard ??= 'on';
}

/** The guarded submission that an action would repeat. */
export function findRepeated(session: Session, sent: Submission[], attempt: SubmissionAttempt): Submission | undefined {
  const guarded = sent.filter(({ guard }) => guard);
  if (!guarded.length) return undefined;
  const next = submissionOf(session, attempt);
  const { element, url } = attempt;
  const action = filled(attempt);
  const address = isCommand(action, 'navigate') ? action.url : isCommand(action, 'click') ? element?.href : undefined;
  const opens = address && urlDigest(session, URL.canParse(address, url) ? new URL(address, url).href : address);

  const repeats = guarded.filter((earlier) => {
    const { place, content } = earlier.isVersion1 ? digestsOfVersion1(session, attempt) : next;
    // A form that came back empty is the same form.
    if (place === earlier.place) return !content || content === earlier.content;
    if (opens && earlier.urls?.includes(opens)) return true;
    const isOtherWay = earlier.byKey ? next.byKey || element?.role === 'button' : next.byKey && !earlier.light;
    return isOtherWay && content !== '' && content === earlier.content;
  });
  return repeats.find((earlier) => !canBeHeldBack(earlier)) ?? repeats[0];
}

function digestsOfVersion1(session: Session, attempt: SubmissionAttempt): Pick<Submission, 'place' | 'content'> {
  const { url, action, element, entries } = attempt;
  const values = entries.map(({ action: { target, ...fields }, elements: [field] }) =>
    JSON.stringify([field ? signatureOf(field) : target, Object.entries(fields).sort()]),
  );
  return {
    place: digest(session, [url, withoutAim(action), element && signatureOf(element)]),
    content: values.length ? digest(session, values.sort()) : '',
  };
}

/** Most such actions send nothing, so one may be repeated, as long as whatever it would send is held back. */
export function canBeHeldBack({ light, outcome, guard }: Submission): boolean {
  return light === true && outcome === 'unknown' && guard === 'on';
}

/** What to answer in place of an action that would send something a second time. */
export function refuseRepeat(earlier: Submission, { action, element }: SubmissionAttempt): ActionResult {
  const fact = `This ${earlier.outcome === 'yes' ? 'was' : 'may have been'} sent earlier in this run`;
  if (earlier.guard === 'warned') {
    const message = `${fact}. Waiting for approval to send it again.`;
    const pending = { kind: 'approval', action, risk: 'submit', ...(element && { element }) } as const;
    return { ...failed({ kind: 'paused', message }), pending };
  }
  earlier.guard = 'warned';
  const advice = 'Look for its effect on the site. If it must be sent again, repeat it, and the user will be asked.';
  return failed({ kind: 'policy', message: `${fact}, so it was not done again. ${advice}` });
}

export function submittedIn(sent: Submission[], steps: Step[], before?: Run['submitted']): Run['submitted'] {
  const marks = [
    before,
    ...sent.map(({ outcome }) => outcome),
    ...steps.flatMap(({ results }) => results.map(({ submitted }) => submitted)),
  ];
  return marks.includes('yes') ? 'yes' : marks.includes('unknown') ? 'unknown' : 'no';
}
