import { createHash } from 'node:crypto';
import type { Session } from '../browser/session.ts';

/** Equal for equal JSON. Secrets are hidden first, so that none can be guessed from what is stored. */
export function digest(session: Session, value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(session.redactor.hide(value)))
    .digest('base64url');
}
