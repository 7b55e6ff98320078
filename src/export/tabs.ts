// Keeps track of which tab a run is in, and of what the test calls it.
import type { ActionResult } from '../core/action.ts';
import type { Observation } from '../core/observation.ts';
import type { Performed } from '../core/performed.ts';
import { NotExportableError } from './statements.ts';
import type { TestFile } from './test-file.ts';

export class Tabs {
  readonly #names = new Map<string | undefined, string>();
  readonly #foreign: string[];
  #active: string | undefined;

  constructor(
    private readonly file: TestFile,
    { tabs = [] }: Observation,
  ) {
    this.#active = tabs.find(({ active }) => active)?.id;
    this.#names.set(this.#active, 'page');
    this.#foreign = tabs.filter(({ active }) => !active).map(({ id }) => id);
  }

  /** The name of the active tab. */
  get active(): string {
    return this.#names.get(this.#active) ?? 'page';
  }

  /** Whether an observation, if there is one, is of the active tab. */
  shows(page: Observation | undefined): boolean {
    return (page?.tabs?.find(({ active }) => active)?.id ?? this.#active) === this.#active;
  }

  follow({ tabs }: Observation): void {
    this.#activate(tabs?.find(({ active }) => active)?.id);
  }

  /** Listens for the tabs that an action opens, and returns the lines that receive them. */
  listen(results: ActionResult[]): string[] {
    const opener = this.active;
    const opened = results.flatMap(({ details }) => details?.openedTabs ?? []);
    const lines = opened.map((id, index) => {
      const name = this.#name(id);
      if (index) return `const ${name} = ${this.#latest};`;
      return `const ${name} = await ${this.file.declare('opening', `${opener}.context().waitForEvent('page')`)};`;
    });
    for (const { details } of results) this.#activate(details?.activeTab);
    return lines;
  }

  statementsFor({ action, result }: Performed): string[] {
    const before = this.#active;
    this.#activate(result.details?.tab);
    const name = this.active;
    if (action.command === 'switch_tab') return [`await ${name}.bringToFront();`];
    this.#active = before;
    return [`await ${name}.close();`];
  }

  /** A tab that opened of its own accord is picked up when it is first needed. */
  #activate(id: string | undefined): void {
    if (!id) return;
    if (this.#foreign.includes(id)) throw new NotExportableError('it used a tab that was open before the run began');
    if (!this.#names.has(id)) this.file.add(`const ${this.#name(id)} = ${this.#latest};`);
    this.#active = id;
  }

  #name(id: string | undefined): string {
    const name = `tab${this.#names.size + 1}`;
    this.#names.set(id, name);
    return name;
  }

  get #latest(): string {
    const known = [...this.#names.values()].slice(0, -1).join(', ');
    return `page.context().pages().find((each) => ![${known}].includes(each)) ?? (await page.context().waitForEvent('page'))`;
  }
}
