// One extraction in progress: page after page, piece after piece.
import type { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import type { PageElement } from '../core/observation.ts';
import { plural } from '../core/text.ts';
import { CutOff } from '../inference/ask-until-valid.ts';
import type { CallContext, Inference } from '../inference/inference.ts';
import { nameElement } from '../perception/element-identity.ts';
import { chunkAt } from './chunks.ts';
import { Findings, lacksValue } from './findings.ts';
import type { PageText } from './page-text.ts';
import { Pager } from './pager.ts';
import { Reader } from './reader.ts';
import { RowScript, type Sample } from './row-script.ts';
import { type Browsing, ScrollCollector } from './scroll-collect.ts';

export interface ExtractionContext extends Browsing {
  inference: Inference;
  context: CallContext & { signal: AbortSignal };
  /** Whether a model's script may be run. */
  scripts: boolean;
}

const PIECE_TOKENS = 4_000;
const SMALLEST_PIECE_TOKENS = 250;
const FEWEST_LOADS = 20;

export class Extraction {
  readonly reader: Reader;
  readonly findings: Findings;
  readonly #pager = new Pager();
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

  /** Resolves with why there may be more than was found, if there may. */
  async run(maxPages: number): Promise<string | undefined> {
    const hasRows = this.reader.lists.length > 0;
    const seen = new Set<string>();
    let shortfall: string | undefined;
    let led: { control: string; navigated?: boolean; from: string } | undefined;
    for (;;) {
      const collector = new ScrollCollector(this.means, await this.means.look(), Math.max(FEWEST_LOADS, maxPages));
      if (hasRows) shortfall = (await collector.run()) ?? shortfall;
      const { key } = collector.text;
      if (led?.from === key && !led.navigated) return `${led.control} was clicked, but the page did not change.`;
      if (seen.has(key)) return shortfall;
      seen.add(key);

      const offered = this.findings.offered;
      const next = await this.#readPage(collector.text);
      if (this.findings.full) return undefined;
      if (!next)
        return led && offered === this.findings.offered ? `${led.control} led to a page with no rows.` : shortfall;
      const control = nameElement(next);
      if (seen.size >= maxPages)
        return `${control} leads to more, after ${plural(seen.size, 'page')}. Raise maxPages to follow it.`;
      const { navigated } = await this.means.perform({ command: 'click', target: next.id });
      led = { control, navigated, from: key };
    }
  }

  /** Resolves with the control that leads to the next page. */
  async #readPage(page: PageText): Promise<PageElement | undefined> {
    const all = page.lines;
    let named: string | undefined;
    for (let start = 0; start < all.length && !this.findings.full; ) {
      const { lines, next } = chunkAt(all, start, this.#pieceTokens);
      // Only a model can tell that there is no next page, and the way to one is mostly at the end.
      const needsModel = next === all.length && !this.#pager.find(page, named);
      const scripted = needsModel ? undefined : await (await this.#rowScript())?.read(page, lines);
      if (scripted) this.findings.add(scripted, page.stitched);
      else {
        const reading = await this.reader
          .read(page, lines, this.findings.values)
          .catch((error) => this.#halvePieces(error));
        if (!reading) continue;
        this.findings.add(reading.found, page.stitched);
        named = reading.next ?? named;
        if (RowScript.suits(this.reader, { page, lines, reading })) this.#sample ??= { page, lines, reading };
      }
      start = next;
    }
    return this.reader.lists.length ? this.#pager.find(page, named) : undefined;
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
