import { z } from 'zod';
import { hasEffect } from '../actions/commands.ts';
import { withoutCopyNumber } from '../browser/downloads.ts';
import type { Observation } from '../core/observation.ts';
import { aFunction, checkOptions } from '../core/options.ts';
import { type Performed, performedIn } from '../core/performed.ts';
import { fill, isWithheld, placeholdersIn } from '../core/placeholders.ts';
import type { Run } from '../core/run.ts';
import { clip, fold, squash } from '../core/text.ts';
import { givenRun } from '../store/runs.ts';
import {
  addressPattern,
  expectAddress,
  expectChange,
  expectHeading,
  expectOutput,
  type Given,
  messageMatcher,
} from './assertions.ts';
import { comment, literal } from './code.ts';
import type { Place } from './locators.ts';
import { NotExportableError, statementsFor } from './statements.ts';
import { Tabs } from './tabs.ts';
import { TestFile } from './test-file.ts';

export interface ExportOptions {
  /** The test's title. By default, the goal. */
  title?: string;
  /** Texts that the page must show at the end. They can hold the run's `{{variables}}`. */
  expect?: string[];
  /** Told of each step that Playwright cannot express. The test itself fails at such a step, and says why. */
  onProblem?: (problem: string) => void;
}

const exportOptions = z.strictObject({
  title: z.string().min(1).optional(),
  expect: z.array(z.string()).optional(),
  onProblem: aFunction.optional(),
});

const BLANK: Observation = { url: '', title: '', text: '', elements: [] };
const SUCCESS = 'toBeLessThan(400)';
const WRITES = '(response) => !/^(GET|HEAD|OPTIONS)$/.test(response.request().method())';

/** The source of a `@playwright/test` file that does what the run did, and checks what it saw. It needs no Tabwright. */
export function toPlaywrightTest(run: Run, options: ExportOptions = {}): string {
  checkOptions('toPlaywrightTest', exportOptions, options);
  const file = new Transcript(givenRun('toPlaywrightTest', run)).write(options.expect ?? []);
  for (const problem of file.problems) options.onProblem?.(problem);
  return file.print(options.title ?? squash(fill(run.claim ?? run.goal, run.variables)));
}

/** Follows a run from its first page to its last. */
class Transcript {
  readonly #file: TestFile;
  readonly #tabs: Tabs;
  readonly #performed: Performed[];
  readonly #given: Given;
  /** The page when it was last seen without a dialog. */
  #seen = BLANK;
  /** A document has been loaded since then. */
  #loaded = false;

  constructor(private readonly run: Run) {
    const { goal, url, steps } = run;
    const variables = Object.fromEntries(Object.entries(run.variables ?? {}).filter((each) => !isWithheld(...each)));
    const start = steps[0]?.observation ?? BLANK;
    const opening: Performed = {
      action: { command: 'navigate', url: url ?? start.url },
      result: { ok: true, message: `Opened ${start.url}.`, pageChanged: true, details: { requestedUrl: start.url } },
      step: -1,
      before: BLANK,
      first: true,
      after: start,
    };
    const unfold = (_: unknown, { script }: Performed['result']): boolean => Boolean(script?.actions.length);
    this.#performed = [...(opening.action.url ? [opening] : []), ...performedIn(steps, { unfold })];
    const written = [goal, url ?? '', ...this.#performed.map(({ action, script }) => script ?? JSON.stringify(action))];
    const secrets = written.flatMap(placeholdersIn).filter((name) => !Object.hasOwn(variables, name));
    this.#file = new TestFile(variables, secrets);
    this.#tabs = new Tabs(this.#file, start);
    const entered = this.#performed.flatMap(({ action }) => [action.text, action.value].flat());
    const values = [...Object.values(variables), ...entered].flatMap((value) => (value ? fold(String(value)) : []));
    this.#given = { text: [fold(goal), ...values].join('\n'), values };
  }

  write(expected: string[]): TestFile {
    const { run } = this;
    const file = this.#file;
    if (run.pruned) file.report('the steps of the run, which were pruned');
    if (run.resumes) file.add(comment('The run was paused. What a person did in the browser meanwhile is not here.'));
    const queue = [...this.#performed];
    for (let performed = queue.shift(); performed; performed = queue.shift()) {
      const others = queue.findIndex(({ action }) => action.command !== 'dialog');
      const dialogs = queue.splice(0, others < 0 ? queue.length : others).filter(({ result }) => result.ok);
      this.#attempt(performed, dialogs);
    }
    if (run.status === 'succeeded' && run.output !== undefined)
      file.add(...expectOutput(run.output, this.#place(this.#seen)));
    for (const text of expected)
      file.add(`await expect(${file.call('shown', this.#tabs.active, file.value(text))}).toBeVisible();`);
    if (run.claim) file.report(`the claim "${run.claim}", which took a model to judge`);
    if (run.status !== 'succeeded') file.report(`the rest of the task, since the run ${run.status}: ${run.message}`);
    return file;
  }

  #attempt(performed: Performed, dialogs: Performed[]): void {
    const { action, result, step } = performed;
    const what = `step ${step + 1}, ${clip(JSON.stringify(action), 200)}`;
    try {
      if (!result.ok && result.submitted) throw new NotExportableError('it failed, but may have sent something');
      if (result.ok) this.#write(performed, dialogs);
      else if (!result.pending) this.#file.add(comment(`Left out, since it failed in the run: ${what}`));
    } catch (error) {
      if (!(error instanceof NotExportableError)) throw error;
      this.#file.report(`${what}: ${error.message}`);
    }
    const { after } = dialogs.at(-1) ?? performed;
    if (!after || after.dialog) return;
    this.#seen = after;
    this.#loaded = false;
  }

  /** An action, between what has to be listened for before it and what is checked after it. */
  #write(performed: Performed, dialogs: Performed[]): void {
    const file = this.#file;
    const results = [performed, ...dialogs].map(({ result }) => result);
    const { after } = dialogs.at(-1) ?? performed;
    if (performed.first) this.#tabs.follow(performed.before);
    const place = this.#place(performed.before.dialog ? this.#seen : performed.before);
    const { tab } = place;
    const statements = hasEffect(performed.action, 'tab')
      ? this.#tabs.statementsFor(performed)
      : statementsFor(performed, place);

    const answers = dialogs.map(({ action }) =>
      action.accept && action.text !== undefined ? file.value(String(action.text)) : Boolean(action.accept),
    );
    const asked =
      answers.length > 0 && file.declare('dialogs', file.call('answerDialogs', tab, `[${answers.join(', ')}]`));
    // A PDF that `read` saved was no download of the browser's.
    const [download] = performed.action.command === 'read' ? [] : results.flatMap(({ downloads = [] }) => downloads);
    const downloading = download && file.declare('download', `${tab}.waitForEvent('download')`);
    const opened = this.#tabs.listen(results);

    this.#loaded ||= results.some(({ details }) => details?.url !== undefined);
    const checks = this.#checks(performed, after, results);
    const request = download ? undefined : this.#request(performed, results, checks.length > 0);
    const response = request && file.declare('response', `${tab}.waitForResponse(${request.matcher})`);
    file.add(...statements, ...opened);
    if (asked) {
      const messages = dialogs.map(({ before: { dialog }, first }) =>
        dialog && first && dialog.type !== 'beforeunload'
          ? messageMatcher(dialog.message, place, this.#given)
          : 'expect.any(String)',
      );
      file.add(`await expect.poll(() => ${asked}).toEqual([${messages.join(', ')}]);`);
    }
    const filename = download && literal(withoutCopyNumber(download.filename));
    if (downloading) file.add(`expect((await ${downloading}).suggestedFilename()).toBe(${filename});`);
    if (request) file.add(`expect((await ${response}).status()).${request.expected};`);
    // Playwright would go on as soon as the next control is drawn, which may be before the page's scripts have run.
    const isLoading = results.some(({ details }) => details?.url) && !hasEffect(performed.action, 'navigate');
    const loading = isLoading || opened.length ? [`await ${this.#tabs.active}.waitForLoadState();`] : [];
    file.add(...checks, ...loading, ...(checks.length || asked || downloading || response ? [''] : []));
  }

  /** The request whose answer shows whether the action worked, and that the next step must not run ahead of. */
  #request(
    { action, before }: Performed,
    results: Performed['result'][],
    isSeen: boolean,
  ): { matcher: string; expected: string } | undefined {
    // What a field sends as it is typed into depends on the keys and their pace.
    if (action.command === 'type' && !action.submit && isSeen) return undefined;
    const sent = results
      .flatMap(({ requests = [] }) => requests)
      .find(({ url, status }) => status && URL.canParse(url) && before.url.startsWith(`${new URL(url).origin}/`));
    const address = sent && addressPattern(sent.url, this.#given);
    if (sent && address)
      return {
        matcher: this.#file.call('answerTo', literal(sent.method), address),
        expected: Number(sent.status) < 400 ? SUCCESS : `toBe(${Number(sent.status)})`,
      };
    // An older run does not say what was sent.
    const isUntold = results.some(({ submitted }) => submitted === 'yes') && !before.incidental && !sent;
    return isUntold && !isSeen ? { matcher: WRITES, expected: SUCCESS } : undefined;
  }

  #checks({ action }: Performed, after: Observation | undefined, results: Performed['result'][]): string[] {
    // Scrolling only brings into view what was there already, and a wait is for something to appear.
    if (action.command === 'scroll' || (hasEffect(action, 'read', 'tab') && action.command !== 'wait')) return [];
    const place = this.#place(after ?? this.#seen);
    if (this.#seen === BLANK) return after ? expectHeading(place, this.#given) : [];
    if (!this.#tabs.shows(after)) return [];
    const isReadable = after && !after.dialog;
    const url = isReadable ? after.url : results.at(-1)?.details?.url;
    return [
      ...(url && action.command !== 'navigate' ? expectAddress(url, this.#seen.url, place, this.#given) : []),
      ...(isReadable ? expectChange({ before: this.#seen, loaded: this.#loaded }, place, this.#given) : []),
    ];
  }

  #place(page: Observation): Place {
    return { file: this.#file, tab: this.#tabs.active, page };
  }
}
