// What a run has sent, kept apart from its steps, which a retry, a script or a rollback can hide it from.
import { z } from 'zod';
import type { Session } from '../browser/session.ts';
import { type Action, type ActionResult, failed } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import type { Run } from '../core/run.ts';
import type { Step } from '../core/step.ts';
import { signatureOf } from '../perception/element-identity.ts';
import type { FieldEntry } from './browser-state.ts';
import { digest } from './digest.ts';
import { fillsField } from './state-tracker.ts';

export const submissionSchema = z.looseObject({
  /** The page, the action and its element. */
  place: z.string(),
  /** What had been filled in. Empty when nothing had. */
  content: z.string(),
  outcome: z.enum(['yes', 'unknown']),
  /** It only fills a field or follows a link, so doing it again is harmless unless it is known to send. */
  light: z.boolean().optional(),
  /** Set once the page may no longer show that it was sent: `on` refuses a repeat, and `warned` asks a person. */
  guard: z.enum(['on', 'warned']).optional(),
});

export type Submission = z.infer<typeof submissionSchema>;

/** An action that is about to be done, or has been. */
export interface SubmissionAttempt {
  url: string;
  action: Action;
  element?: PageElement;
  entries: FieldEntry[];
}

export function sentBy(
  session: Session,
  { url, action, element, entries }: SubmissionAttempt,
  outcome: Submission['outcome'],
): Submission {
  // A click is the same click however its target was written, and whether or not it spells out a default.
  const { target: _target, to: _to, button: _button, count: _count, ...fields } = action;
  const place = [url, Object.entries(fields).sort(), element && signatureOf(element)];
  const filled = entries.map(({ action: { target, ...values }, elements: [field] }) =>
    JSON.stringify([field ? signatureOf(field) : target, Object.entries(values).sort()]),
  );
  const followsLink = action.command === 'click' && /^https?:[^#]*$/.test(element?.href ?? '');
  return {
    place: digest(session, place),
    content: filled.length ? digest(session, filled.sort()) : '',
    outcome,
    ...((fillsField(action) || followsLink) && { light: true }),
  };
}

/** From now on, these cannot be sent again unless a person allows it. */
export function guard(sent: Submission[]): void {
  for (const each of sent) if (each.outcome === 'yes' || !each.light) each.guard ??= 'on';
}

/** What to answer in place of an action that would send something a second time. */
export function refuseRepeat(
  sent: Submission[],
  next: Submission,
  { action, element }: SubmissionAttempt,
): ActionResult | undefined {
  // A form that came back empty is the same form.
  const earlier = sent.find(
    ({ guard, place, content }) => guard && place === next.place && (!next.content || content === next.content),
  );
  if (!earlier) return undefined;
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
