import type { Page } from 'playwright-core';
import { z } from 'zod';
import type { TextFilter } from '../browser/redactor.ts';
import { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import { abortable } from '../core/deadline.ts';
import { isKind } from '../core/errors.ts';
import { type Events, emit } from '../core/events.ts';
import type {
  Change,
  LinePart,
  Observation,
  ObserveOptions,
  Observer,
  PageElement,
  PageLine,
} from '../core/observation.ts';
import { aFunction, aLimit, anEmitter, checkOptions } from '../core/options.ts';
import { isControl, relabel } from '../core/page-text.ts';
import { estimateTokens } from '../core/tokens.ts';
import { fit } from './budget.ts';
import { ElementIds } from './element-ids.ts';
import { dialogOf, listTabs, listTools, recentDownloads } from './header.ts';
import { linesOf, withIds } from './lines.ts';
import { masksOf } from './masks.ts';
import { renderHeader, renderLines, renderPage, type UnrenderedPage } from './render.ts';
import { capturePixels, markScreenshot } from './screenshot.ts';
import { canScroll, digestSnapshot, type PagePart, type Snapshot } from './snapshot.ts';

export interface PerceptionOptions {
  events?: Events;
  /** The budget for an observation's text. Default 4,000. */
  maxTokens?: number;
  /** Rewrites all text from the page, such as to hide personal data. It holds for every part on the same page. */
  filter?: TextFilter;
}

export const perceptionOptions = z.strictObject({
  events: anEmitter.optional(),
  maxTokens: aLimit.optional(),
  filter: aFunction.optional(),
});

const DEFAULT_MAX_TOKENS = 4_000;
/** With tags and line breaks, and less the outline's share, a budget holds about this many characters per token. */
const CHARACTERS_PER_TOKEN = 3;
const CHANGE_TOKENS = 14;

/** What is kept of an observation, to say how the next one differs. */
interface Memory {
  place: unknown[];
  ids: Set<string>;
  body: string;
  pixels?: string;
}

/** Describes the active tab as compact text, in which every control has an id. */
export class Perception implements Observer {
  readonly #session: Session;
  readonly #options: PerceptionOptions;
  readonly #release: () => Promise<void>;
  readonly #removeFilter: (() => void) | undefined;
  #previous: Memory | undefined;

  constructor(page: Page | Session, options: PerceptionOptions = {}) {
    checkOptions('new Perception', perceptionOptions, options);
    ({ session: this.#session, release: this.#release } = Session.lease(page));
    this.#options = options;
    this.#removeFilter = options.filter && this.#session.redactor.addFilter(options.filter);
  }

  /** Looks at the page. It never changes it, and an open dialog or a frozen page is reported rather than waited for. */
  async observe(options: ObserveOptions = {}): Promise<Observation> {
    if (options.maxTokens !== undefined) checkOptions('observe', perceptionOptions, { maxTokens: options.maxTokens });
    const observation = await abortable(this.#observe(options), options.signal);
    if (!options.runId) emit(this.#options.events, { type: 'observation', observation });
    return observation;
  }

  /** @internal All of one part of the active tab. */
  async observePart(part: PagePart, options: ObserveOptions): Promise<Observation> {
    return this.#read(await this.#session.tab(), options, part);
  }

  async close(): Promise<void> {
    this.#removeFilter?.();
    await this.#release();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #observe(options: ObserveOptions): Promise<Observation> {
    const tab = await this.#session.tab();
    try {
      return await this.#read(tab, options);
    } catch (error) {
      // A popup may close itself while it is being read.
      if (tab.closed && this.#session.tabs.length) return this.#observe(options);
      if (isKind(error, 'dialog') && !tab.dialog) return this.#observe(options);
      if (!isKind(error, 'dialog', 'timeout')) throw error;
      return this.#blocked(tab, error.message);
    }
  }

  async #read(
    tab: Tab,
    { maxTokens = this.#options.maxTokens ?? DEFAULT_MAX_TOKENS, screenshot, offsets }: ObserveOptions,
    part?: PagePart,
  ): Promise<Observation> {
    const session = this.#session;
    const whole = maxTokens === Number.POSITIVE_INFINITY;
    const characters = whole ? undefined : maxTokens * CHARACTERS_PER_TOKEN;
    const layOut = async (snapshot: Snapshot) => {
      const { url, title, scroll, overlay, frames, busy } = snapshot;
      const tabs = session.tabs.length > 1 ? await listTabs(session, tab) : [{ id: tab.id, title, url, active: true }];
      const downloads = recentDownloads(session);
      const tools = listTools(session, tab, (maxTokens * CHARACTERS_PER_TOKEN) / 4);
      const header: UnrenderedPage = {
        url,
        title,
        tabs,
        ...(frames.length > 0 && { frames }),
        ...(downloads.length > 0 && { downloads }),
        ...(tools.length > 0 && { tools }),
        ...(canScroll(scroll) && { scroll }),
        ...(overlay && { overlay }),
        ...(busy && { busy }),
      };
      const room = maxTokens - estimateTokens(renderHeader(header).join('\n')) - CHANGE_TOKENS;
      return { snapshot, header, ...fit(snapshot, linesOf(snapshot, { whole }), room) };
    };
    const { snapshot, header, shown, omitted } = await digestSnapshot(
      tab,
      session.redactor,
      { characters, thorough: true, offsets, part },
      layOut,
    );
    const nodes = shown.flatMap((line) => line.nodes);
    const elements = ElementIds.of(session).showAll(nodes, !omitted && !part);
    const listed = withIds(shown, elements);
    const lines = snapshot.overlay && !whole ? listed.map(unlistCovered) : listed;
    const pixels = screenshot ? await capturePixels(tab) : undefined;
    const plain = screenshot === 'plain';
    // A picture that is taken only for the record must not alter what the model reads.
    const change = this.#compare(snapshot, elements, renderLines(lines), plain ? undefined : pixels?.digest);

    // When most of the page is new, saying so of each element tells nothing.
    const added = new Set(change && change.added.length <= elements.length / 2 ? change.added : []);
    const markNew = (line: PageLine): PageLine => relabel(line, (id) => (added.has(id) ? { id, isNew: true } : { id }));
    const page: UnrenderedPage = {
      ...header,
      lines: added.size ? lines.map(markNew) : lines,
      ...(change && { change }),
      ...(omitted && { omitted }),
      ...((omitted || snapshot.cut) && { truncated: true }),
    };
    const observation: Observation = { ...page, text: renderPage(page), elements };
    if (pixels) {
      const marked = nodes.flatMap(({ frame, key, away, states }, index) =>
        away || states?.includes('covered') ? [] : [{ frame, key, label: elements[index]?.id }],
      );
      const masks = masksOf(snapshot, session.redactor);
      observation.screenshot = await markScreenshot(tab, pixels.data, snapshot.viewport, [...masks, ...marked], plain);
    }
    return observation;
  }

  async #blocked(tab: Tab, problem: string): Promise<Observation> {
    const tabs = await listTabs(this.#session, tab);
    const { url = '', title = '' } = tabs.find(({ active }) => active) ?? {};
    const dialog = dialogOf(this.#session, tab);
    const downloads = recentDownloads(this.#session);
    const page = {
      url,
      title,
      tabs,
      lines: [],
      ...(downloads.length > 0 && { downloads }),
      ...(dialog ? { dialog } : { problem }),
    };
    return { ...page, text: renderPage(page), elements: [] };
  }

  #compare(snapshot: Snapshot, elements: PageElement[], body: string, pixels: string | undefined): Change | undefined {
    const before = this.#previous;
    const now: Memory = {
      place: [snapshot.root.frame, snapshot.url],
      ids: new Set(elements.map(({ id }) => id)),
      body,
      pixels,
    };
    this.#previous = now;
    if (!before) return undefined;
    const added = [...now.ids].filter((id) => !before.ids.has(id));
    const gone = [...before.ids].filter((id) => !now.ids.has(id));
    if (now.place.some((part, index) => part !== before.place[index])) return { kind: 'navigated', added, gone };
    if (body !== before.body) return { kind: 'content', added, gone };
    return { kind: pixels && before.pixels && pixels !== before.pixels ? 'pixels' : 'none', added, gone };
  }
}

/** What lies behind a dialog cannot be used, and would crowd out what can. */
function unlistCovered(line: PageLine): PageLine {
  const unlist = (part: LinePart): LinePart =>
    isControl(part) && part.states?.includes('covered') ? { ...part, isUnlisted: true } : part;
  return { ...line, cells: line.cells.map((parts) => parts.map(unlist)) };
}
