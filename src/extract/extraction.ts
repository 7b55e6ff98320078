// One extraction in progress: page after page, piece after piece.
import type { z } from 'zod';
import type { ActionResult } from '../core/action.ts';
import { isKind, TabwrightError } from '../core/errors.ts';
import type { Observation, PageElement } from '../core/observation.ts';
import { piecesOf } from '../core/page-text.ts';
import { plural, quote } from '../core/text.ts';
import { CutOff } from '../inference/ask-until-valid.ts';
import type { CallContext, Inference } from '../inference/inference.ts';
import { nameElement } from '../perception/element-identity.ts';
import { controlsIn, findListEnd, findUnshown, isDisclosure, isUsable, type ListQuery } from '../perception/pager.ts';
import { type Chunk, chunkAfter } from './chunks.ts';
import { Findings, lacksValue, type Yield } from './findings.ts';
import { type PageText, textOf } from './page-text.ts';
import { Reader } from './reader.ts';
import { RowScript, type Sample } from './row-script.ts';
import { type Browsing, ScrollCollector } from './scroll-collect.ts';

export interface ExtractionContext extends Browsing {
  inference: Inference;
  context: CallContext & { signal: AbortSignal };
  /** Whether a model's script may be run. */
  scripts: boolean;
  /** The PDFs that the page is or embeds, but for those that were given before. */
  shownPdfs(): Promise<PageText[]>;
  /** The whole page, where `look` gives only a part: a list's pager may lie outside that. */
  lookAround?(): Promise<Observation>;
}

/** What the model has said of a page's list. */
interface Statement {
  next?: PageElement;
  /** Of every piece, it said that no control leads on. */
  vouched?: boolean;
  unshown?: string;
}

const PIECE_TOKENS = 4_000;
const SMALLEST_PIECE_TOKENS = 250;
const FEWEST_LOADS = 20;
const MOST_SECTIONS = 200;
/** Controls that looked like the pager, as a carousel's arrow does, and brought no rows. */
const MOST_IDLE_CLICKS = 3;

export class Extraction {
  readonly reader: Reader;
  readonly findings: Findings;
  #pager: Pick<ListQuery, 'name' | 'followed'> & { tried: string[] } = { tried: [] };
  /** The first reason to think that something was missed. */
  #shortfall: string | undefined;
  #pieceTokens = PIECE_TOKENS;
  #sample: Sample | undefined;
  #script: Promise<RowScript | undefined> | undefined;

  constructor(
    private readonly means: ExtractionContext,
    instruction: string,
    schema: z.ZodType,
  ) {
    this.reader = new Reader(means.inference, instruction, schema, means.context);
    this.findings = new Findings(this.reader.shape);
  }

  /** Resolves with why there may be more than was found, if there may. `arrival` is what opened the first page. */
  async run(maxPages: number, arrival?: ActionResult): Promise<string | undefined> {
    const seen = new Map<string, string>();
    let click: { control: PageElement; result: ActionResult } | undefined;
    let pages = 0;
    for (;;) {
      const page = await this.#collect(Math.max(FEWEST_LOADS, maxPages));
      const { navigated = false, details } = click?.result ?? arrival ?? {};
      if (details?.errorStatus) this.#shortfall ??= `The server answered ${details.errorStatus}.`;
      // A list may come round to its first page again.
      if (navigated && seen.get(page.url) === page.key) return this.#shortfall;
      seen.set(page.url, page.key);

      this.findings.turnPage(navigated);
      const said = await this.#readPage(page);
      await this.readFiles(await this.means.shownPdfs());
      if (!this.reader.lists.length) return this.#shortfall;
      const { grew, unsure } = this.findings.progress;
      const rows = this.findings.onPage;
      if (unsure)
        this.#shortfall ??= `Page ${pages + 1} starts with a row equal to one before it, which may or may not be the same one. Add a field that tells rows apart.`;
      if (this.findings.full) return unsure ? this.#shortfall : undefined;
      if (click && !rows.length) return `${nameElement(click.control)} led to a page with no rows.`;
      if (click && !grew && navigated)
        return this.#shortfall ?? `${nameElement(click.control)} led to the same rows again.`;
      if (click) this.#learn(click.control, grew);
      if (!click || grew) pages++;

      this.#shortfall ??= findUnshown(page.whole, rows);
      const whole = (await this.means.lookAround?.()) ?? page.whole;
      const { next, doubt } = findListEnd(whole, { ...this.#pager, rows, vouched: said.vouched });
      const control =
        said.next ?? (next && (page.elements.get(next.id) ?? whole.elements.find(({ id }) => id === next.id)));
      if (!control) {
        const idle = click && !grew && `${nameElement(click.control)} was clicked, but no other rows came.`;
        return (
          this.#shortfall ??
          doubt ??
          (idle || (said.unshown && `The page says that there is more: ${quote(said.unshown)}.`))
        );
      }
      if (pages >= maxPages || this.#pager.tried.length >= MOST_IDLE_CLICKS)
        return `${nameElement(control)} leads to more, after ${plural(pages, 'page')}. Raise maxPages to follow it.`;
      click = { control, result: await this.means.perform({ command: 'click', target: control.id }) };
    }
  }

  /** Resolves as `run` does. */
  async readFiles(files: PageText[]): Promise<string | undefined> {
    for (const file of files) {
      const { unshown } = await this.#readPage(file);
      const doubt = file.doubt ?? (unshown && `It says that there is more: ${quote(unshown)}.`);
      if (doubt) this.#shortfall ??= `${quote(file.title)} may not have been read whole. ${doubt}`;
    }
    return this.#shortfall;
  }

  /** All of the page that waiting, opening its sections and scrolling bring up. */
  async #collect(mostLoads: number): Promise<PageText> {
    const hasRows = this.reader.lists.length > 0;
    const collector = new ScrollCollector(
      this.means,
      await (hasRows ? this.#openSections() : this.means.look()),
      mostLoads,
    );
    const shortfall = await (hasRows ? collector.run() : collector.settle());
    if (collector.stalled)
      this.#shortfall ??= 'The page was still loading. Raise limits.actionTimeoutMs to wait longer.';
    if (shortfall) this.#shortfall ??= shortfall;
    return collector.text;
  }

  /** Only a `<details>` is sure to do nothing but open. */
  async #openSections(): Promise<Observation> {
    const opened = new Set<string>();
    for (;;) {
      const page = await this.means.look();
      const closed = controlsIn(page, piecesOf(page))
        .filter((control) => control.selector === 'summary' && isDisclosure(control) && !opened.has(control.id))
        .filter(({ states = [] }) => states.includes('collapsed') && !states.includes('covered'));
      if (!closed.length || opened.size + closed.length > MOST_SECTIONS) return page;
      for (const { id } of closed) {
        opened.add(id);
        // One that stays closed is reported if it is near the rows.
        await this.means.perform({ command: 'click', target: id }).catch((error) => {
          if (!isKind(error, 'policy', 'covered', 'not_found', 'stale', 'disabled')) throw error;
        });
      }
    }
  }

  #learn({ id, name }: PageElement, broughtRows: boolean): void {
    // A page's number leads back to that page.
    if (broughtRows) this.#pager = { name: /^\D+$/.test(name) ? name : undefined, followed: true, tried: [] };
    else this.#pager.tried.push(id);
  }

  async #readPage(page: PageText): Promise<Statement> {
    const said: Statement = {};
    const repeats = new Map<string, Yield>();
    const hasPager = findListEnd(page.whole, { ...this.#pager, rows: [], vouched: true }).next !== undefined;
    // A later page may start with the rows of the one before, which only its end shows.
    const stopsWhenFull = !this.findings.data;
    let done: Chunk | undefined;
    while (done?.end !== page.lines.length && !(stopsWhenFull && this.findings.full)) {
      const chunk = chunkAfter(done, page.lines, this.#pieceTokens);
      const found = await this.#readChunk(page, chunk, hasPager, said).catch((error) => this.#halvePieces(error));
      if (!found) continue;
      // Whether equal rows are an overlap or a repetition is told by reading the overlap alone.
      const overlap = textOf(chunk.repeated);
      if (chunk.repeated.some(({ gap }) => !gap) && !repeats.has(overlap) && this.findings.startsAlike(found))
        repeats.set(overlap, (await this.reader.read(page, chunk.repeated, undefined)).found);
      this.findings.add(found, repeats.get(overlap));
      done = chunk;
    }
    return said;
  }

  /** Adds to `said` what a model says of the list. */
  async #readChunk(page: PageText, { lines, end }: Chunk, hasPager: boolean, said: Statement): Promise<Yield> {
    // Only a model can tell that there is no next page, so it reads the piece in which the list ends.
    const script = hasPager || end < page.lines.length ? await this.#rowScript() : undefined;
    const scripted = hasPager || script?.isRow(page.lines[end]) ? await script?.read(page, lines) : undefined;
    if (scripted) return scripted;

    const reading = await this.reader.read(page, lines, this.findings.values);
    const named = reading.next ? page.elements.get(reading.next) : undefined;
    if (named && isUsable(named) && !this.#pager.tried.includes(named.id)) said.next = named;
    said.vouched = said.vouched !== false && reading.next === null;
    said.unshown ??= reading.unshown;
    if (RowScript.suits(this.reader, { page, lines, reading })) this.#sample ??= { page, lines, reading };
    return reading.found;
  }

  #halvePieces(error: unknown): undefined {
    if (!(error instanceof CutOff)) throw error;
    this.#pieceTokens /= 2;
    if (this.#pieceTokens >= SMALLEST_PIECE_TOKENS) return undefined;
    throw new TabwrightError(
      'model',
      `${error.message} It was so even for a few lines of the page; allow the model longer replies.`,
    );
  }

  /** Asked for once, and only when rows are all that is left to find. */
  #rowScript(): Promise<RowScript | undefined> | undefined {
    const { inference, context, scripts } = this.means;
    if (!scripts || !this.#sample || lacksValue(this.reader.shape, this.findings.data)) return undefined;
    this.#script ??= RowScript.write(inference, this.reader, this.#sample, context);
    return this.#script;
  }
}
