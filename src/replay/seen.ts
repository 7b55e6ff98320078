// All that a planner has been shown when it decides. Recording and replay read it alike, so that they can be compared.
import { hasEffect, isCommand } from '../actions/commands.ts';
import { withoutCopyNumber } from '../browser/downloads.ts';
import type { Variables } from '../core/action.ts';
import type { Observation } from '../core/observation.ts';
import { type Performed, performedIn } from '../core/performed.ts';
import { placeholdersIn } from '../core/placeholders.ts';
import type { Step } from '../core/step.ts';
import { Bindings, Wording } from './bindings.ts';
import { PageFacts } from './page-facts.ts';
import { normal } from './patterns.ts';
import { digestOf } from './recording.ts';

export class Seen {
  /** Digests are made without the goal, which is the same for both sides. */
  readonly #bindings: Bindings;

  constructor(
    readonly page: Observation,
    /** The steps before this decision. */
    readonly history: Step[],
    readonly variables: Variables = {},
  ) {
    const values = Object.entries(variables).filter(([, value]) => String(value).length > 2);
    this.#bindings = new Bindings(new Wording(''), Object.fromEntries(values));
  }

  get facts(): PageFacts {
    return PageFacts.of(this.page);
  }

  get earlierPages(): PageFacts[] {
    return this.history.map(({ observation }) => PageFacts.of(observation));
  }

  /** What reads, files, the clipboard, scripts and the caller's own actions came back with. */
  get results(): string[] {
    return performedIn(this.history).flatMap((performed) => (performed.result.ok ? toldBy(performed) : []));
  }

  get hasPicture(): boolean {
    return (
      this.page.screenshot !== undefined ||
      this.history.some(({ observation, results }) => observation.screenshot ?? results.some(({ image }) => image))
    );
  }

  /** The model has asked for a picture since it last acted, so that is what it decides from. */
  get hasAskedForPicture(): boolean {
    const done = performedIn(this.history);
    const since = done.slice(done.findLastIndex(({ action }) => !hasEffect(action, 'read', 'view')) + 1);
    return since.some(({ action, result }) => result.ok && (isCommand(action, 'screenshot') || result.image));
  }

  /** Where the links on this page and the earlier ones lead. */
  get links(): string[] {
    const pages = [this.page, ...this.history.map(({ observation }) => observation)];
    return pages.flatMap(({ elements }) => elements.flatMap(({ href }) => href ?? []));
  }

  /** Element ids differ from run to run, so they are left out. */
  get resultsDigest(): string {
    return this.#digest(this.results.map((text) => text.replace(/\be\d+\b/g, '')));
  }

  /** Of what earlier pages stated and this one does not, dialogs, passing messages and the downloads' names. */
  get earlierDigest(): string {
    const now = new Set(this.facts.everything.flatMap(({ cells }) => cells));
    const gone = this.earlierPages.flatMap(({ facts }) =>
      facts.filter(({ cells }) => !cells.every((cell) => now.has(cell))),
    );
    const dialogs = this.history.flatMap(({ observation }) => observation.dialog?.message ?? []);
    const told = performedIn(this.history).flatMap(({ result: { details, downloads = [] } }) => [
      ...(details?.messages ?? []),
      ...downloads.map(({ filename }) => withoutCopyNumber(filename)),
    ]);
    return this.#digest([...new Set([...gone.map(({ text }) => text), ...dialogs, ...told])]);
  }

  #digest(texts: string[]): string {
    return digestOf(texts.map((text) => normal(this.#bindings.template(text))).join('\n'));
  }
}

function toldBy({ action, result }: Performed): string[] {
  const { message, data, files, details, script } = result;
  const carried = [files?.map(({ text }) => text) ?? [], details?.copied ?? []].flat();
  // A message may show only the start of the data.
  if (hasEffect(action, 'code'))
    return [...(data === undefined ? [message] : [JSON.stringify(data), ...(script?.logs ?? [])]), ...carried];
  const isReading = hasEffect(action, 'read') && data !== undefined && !isCommand(action, 'screenshot');
  // The message about a file has its name, which is another each time that it is downloaded.
  return isReading && (!files || details?.lines) ? [message] : carried;
}

/** Of the values of the variables that `templates` have. */
export function digestOfValues(templates: string[], variables: Variables): string {
  return digestOf(JSON.stringify(templates.flatMap(placeholdersIn).map((name) => String(variables[name]))));
}
