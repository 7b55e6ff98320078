import type { Verify } from '../../../agent/verification.ts';
import type { Session } from '../../../browser/session.ts';
import type { Variables } from '../../../core/action.ts';
import { pause } from '../../../core/deadline.ts';
import { fill } from '../../../core/placeholders.ts';
import { fold, hasPhrase, quote } from '../../../core/text.ts';
import { textOf } from '../../../perception/element-identity.ts';
import { takeSnapshot } from '../../../perception/snapshot.ts';

const PATIENCE_MS = 3_000;
const POLL_MS = 100;

/** Passes only if the page comes to show these texts, with their words and figures whole. With none, there is no check. */
export function showsTexts(session: Session, texts: string[], variables: Variables): Verify | undefined {
  if (!texts.length) return undefined;
  const wanted = texts.map((text) => session.redactor.hide(fill(text, variables)));
  return async () => {
    for (const until = Date.now() + PATIENCE_MS; ; await pause(POLL_MS)) {
      const { root } = await takeSnapshot(await session.tab(), session.redactor, { thorough: true });
      const shown = fold(textOf(root));
      const missing = wanted.find((text) => !hasPhrase(shown, fold(text)));
      if (missing === undefined) return true;
      if (Date.now() > until) throw new Error(`Expected ${quote(missing, 200)} on the page, and it is not there.`);
    }
  };
}
