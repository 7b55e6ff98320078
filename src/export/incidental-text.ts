// Tells the text that a step's actions changed from the text that changed anyway, while the page is still there.
import type { Session } from '../browser/session.ts';
import { ignore, within } from '../core/deadline.ts';
import type { Observation } from '../core/observation.ts';
import { piecesOf, piecesOnlyIn } from '../core/page-text.ts';
import { fold } from '../core/text.ts';

interface Drawn {
  text: string;
  /** What the page marks as a time. */
  times: string[];
}

const PATIENCE_MS = 500;
const BLANK: Drawn = { text: '', times: [] };

/** Follows one run. A model thinks for seconds, so the page is read once more just before it is acted on. */
export class IncidentalText {
  #before: { observation?: Observation; drawn: Drawn | undefined } = { drawn: BLANK };

  constructor(private readonly session: Session) {}

  async beforeActing(observation: Observation): Promise<void> {
    if (!observation.dialog) this.#before = { observation, drawn: await this.#read() };
  }

  /** Of the text that has come or gone, what a test must not expect to: see `Observation.incidental`. */
  async in(observation: Observation): Promise<string[] | undefined> {
    const { observation: earlier, drawn: before } = this.#before;
    if (observation.dialog || !before) return undefined;
    const appeared = earlier ? piecesOnlyIn(observation, earlier) : piecesOf(observation);
    const vanished = earlier?.url === observation.url ? piecesOnlyIn(earlier, observation) : [];
    const now = appeared.length || vanished.length ? await this.#read() : before;
    if (!now) return undefined;
    const isMoreIn = (one: Drawn, other: Drawn, text: string): boolean =>
      one.text.split(text).length > other.text.split(text).length && !one.times.some((time) => text.includes(time));
    // Another page may have the same words for a reason of its own.
    const base = earlier?.url === observation.url ? before : BLANK;
    const incidental = [
      ...appeared.filter(({ text }) => text && !isMoreIn(now, base, unspaced(text))),
      ...vanished.filter(({ text }) => !isMoreIn(before, now, unspaced(text))),
    ];
    return [...new Set(incidental.map(({ text }) => text))];
  }

  async #read(): Promise<Drawn | undefined> {
    const reading = this.session.tab().then(async (tab) => {
      const main = await tab.mainFrame();
      const frames = tab.frames.live.filter((frame) => frame !== main);
      return Promise.all([main.call('drawnText'), ...frames.map((frame) => frame.call('drawnText').catch(ignore))]);
    });
    const documents = await within(PATIENCE_MS, reading.catch(ignore));
    if (!documents?.[0]) return undefined;
    return {
      text: unspaced(documents.map((each) => each?.text).join('')),
      times: documents.flatMap((each) => each?.times.map(unspaced) ?? []).filter(Boolean),
    };
  }
}

function unspaced(text: string): string {
  return fold(text).replaceAll(' ', '');
}
