import type { Session } from '../../browser/session.ts';
import type { Screenshot } from '../../core/observation.ts';
import { masksOf } from '../../perception/masks.ts';
import { capturePixels, markScreenshot } from '../../perception/screenshot.ts';
import { takeSnapshot } from '../../perception/snapshot.ts';

/** A screenshot with its secrets painted over. Unlike an observation, it leaves alone what the ids stand for. */
export async function takeScreenshot(session: Session): Promise<Screenshot> {
  const tab = await session.tab();
  const snapshot = await takeSnapshot(tab, session.redactor, {});
  const { data } = await capturePixels(tab);
  return markScreenshot(tab, data, snapshot.viewport, masksOf(snapshot, session.redactor), true);
}
