// The `script` command. It touches nothing itself: each of its actions goes back through the executor.
import type { ActionSpace } from '../../actions/action-space.ts';
import { isRecord } from '../../actions/repair.ts';
import type { Session } from '../../browser/session.ts';
import type { ActionResult, AnyAction, ScriptReport } from '../../core/action.ts';
import { abortable, checkSignal, Deadline } from '../../core/deadline.ts';
import { causeOf, type ErrorKind, type Failure, failureOf, isKind, TabwrightError } from '../../core/errors.ts';
import { clip, plural } from '../../core/text.ts';
import type { Policy } from '../../safety/policy.ts';
import { exceeded, type ScriptLimits, withDefaults } from '../../sandbox/limits.ts';
import type { Host } from '../../sandbox/sandbox.ts';
import type { ExecuteOptions } from '../options.ts';
import { fileQuery } from '../script/file-queries.ts';
import { QUERIES } from '../script/queries.ts';
import { ScriptSource } from '../script/source.ts';
import { MOST_REQUESTS } from '../sent.ts';

/** What the executor lends to a script. */
export interface ScriptContext {
  session: Session;
  actions: ActionSpace;
  policy: Policy | undefined;
  limits: ScriptLimits | undefined;
  execute(action: AnyAction, options: ExecuteOptions): Promise<ActionResult>;
}

/** Failures that end a script, whatever it catches. */
const UNCATCHABLE: ErrorKind[] = ['aborted', 'limit', 'hook', 'paused'];

type ScriptEnding = { data: unknown } | { error: Failure };

const LONGEST_DATA = 12_000;
const LONGEST_LINE = 200;
const ACTIONS_SHOWN = 5;
const LOGS_SHOWN = 20;

/** `code` is as it was written, with its placeholders. */
export function runScript(code: string, context: ScriptContext, options: ExecuteOptions): Promise<ActionResult> {
  return new ScriptRun(code, context, options).result();
}

class ScriptRun {
  readonly #performed: ScriptReport['actions'] = [];
  readonly #limits: Required<ScriptLimits>;
  readonly #source: ScriptSource;
  readonly #commands: string[];
  readonly #deadline: Deadline;

  constructor(
    private readonly code: string,
    private readonly context: ScriptContext,
    private readonly options: ExecuteOptions,
  ) {
    this.#limits = withDefaults(context.limits);
    this.#source = new ScriptSource(code, options.variables);
    this.#commands = context.actions.names.filter(
      (command) => !context.actions.traitsOf({ command }).plannerOnly && (options.commands?.includes(command) ?? true),
    );
    this.#deadline = new Deadline(this.#limits.timeoutMs, () => exceeded('timeoutMs', this.#limits), options.signal);
  }

  async result(): Promise<ActionResult> {
    const started = performance.now();
    try {
      const { Sandbox } = await this.#deadline.excluding(import('../../sandbox/sandbox.ts'));
      const { code, probe } = await this.#deadline.excluding(this.#source.compile());
      const functions = [...Object.keys(QUERIES), ...this.#commands];
      const job = { code, probe, functions, variables: this.options.variables ?? {} };
      const sandbox = new Sandbox(job, this.#limits, this.#answer);
      const ending = await sandbox.run(this.#deadline.signal).then((data) => ({ data }), endingFrom);
      const report: ScriptReport = {
        actions: this.#performed,
        logs: this.#source.restore(sandbox.logs),
        used: { ...sandbox.used, totalMs: Math.round(performance.now() - started), actions: this.#performed.length },
        ...(sandbox.line && { line: sandbox.line }),
      };
      return resultOf(this.code, report, this.#source.restore(ending));
    } finally {
      this.#deadline.end();
    }
  }

  readonly #answer: Host = (name, input) =>
    this.#commands.includes(name) ? this.#act(name, input) : this.#query(name, input);

  async #act(command: string, fields: unknown = {}): ReturnType<Host> {
    if (!isRecord(fields))
      return new TabwrightError(
        'invalid',
        `${command} takes an object of its fields, as in click({ target: 'Save' }).`,
      );
    if (this.#performed.length >= this.#limits.actions) throw exceeded('actions', this.#limits);
    const { signal } = this.#deadline;
    const { command: _, ...rest } = fields;
    const called = { command, ...rest };
    const { action, variables } = this.#source.prepare(called);
    const offTheClock = <T>(waiting: Promise<T>): Promise<T> =>
      this.#deadline.excluding(this.options.offTheClock?.(waiting) ?? waiting);
    // Leave to run a script is not leave for all that it goes on to do.
    const result = await this.context.execute(action, {
      ...this.options,
      approved: false,
      variables,
      signal,
      offTheClock,
    });
    this.#performed.push({ action: this.#source.restore(called), result });
    checkSignal(signal);
    if (result.ok) return { value: result };
    const error = new TabwrightError(result.pending ? 'paused' : result.error.kind, result.message);
    if (UNCATCHABLE.includes(error.kind)) throw error;
    return error;
  }

  async #query(name: string, input: unknown): ReturnType<Host> {
    const { session, policy } = this.context;
    const { signal } = this.#deadline;
    const given = this.#source.restore(input);
    const query = fileQuery(name, given);
    if (query && !this.#commands.includes('read'))
      return new TabwrightError('policy', 'Files cannot be read without the read command.');
    try {
      if (query) return { value: await query({ session, policy, signal }, this.options.variables) };
      return { value: await abortable(Promise.resolve(QUERIES[name]?.(session, given)), signal) };
    } catch (error) {
      checkSignal(signal);
      return new TabwrightError(failureOf(error).kind, session.redactor.clean(causeOf(error)));
    }
  }
}

function endingFrom(error: unknown): ScriptEnding {
  if (isKind(error, 'config')) throw error;
  return { error: failureOf(error, 'script') };
}

/** Sums a script up as one result, in words that let a model go on from where it stopped. */
function resultOf(code: string, script: ScriptReport, ending: ScriptEnding): ActionResult {
  const results = script.actions.map(({ result }) => result);
  const submitted = (['yes', 'unknown'] as const).find((mark) => results.some((each) => each.submitted === mark));
  const downloads = results.flatMap((each) => each.downloads ?? []);
  const requests = results.flatMap((each) => each.requests ?? []).slice(-MOST_REQUESTS);
  const pending = results.at(-1)?.pending;
  const message = [
    'error' in ending ? describeFailure(code, script, ending.error) : describeSuccess(script, ending.data),
    ...listLast(
      ACTIONS_SHOWN,
      'action',
      results.map(({ ok, message }) => (ok ? message : `FAILED: ${message}`)),
    ),
    ...listLast(LOGS_SHOWN, 'log line', script.logs),
  ].join('\n');
  const facts = {
    message,
    pageChanged: results.some((each) => each.pageChanged),
    ...(results.some((each) => each.navigated) && { navigated: true }),
    ...(submitted && { submitted }),
    ...(requests.length > 0 && { requests }),
    ...(downloads.length > 0 && { downloads }),
    ...(pending && { pending }),
    script,
  };
  if ('error' in ending) return { ok: false, ...facts, error: { ...ending.error, message } };
  return { ok: true, ...facts, ...(ending.data !== undefined && ending) };
}

function describeSuccess({ actions }: ScriptReport, data: unknown): string {
  const json = JSON.stringify(data);
  const cut = json && json.length > LONGEST_DATA ? ` (cut from ${json.length} characters)` : '';
  return `The script ran ${plural(actions.length, 'action')}${json ? ` and returned ${clip(json, LONGEST_DATA)}${cut}` : '.'}`;
}

function describeFailure(code: string, { line, actions }: ScriptReport, { kind, message }: Failure): string {
  const source = line && code.split('\n')[line - 1]?.trim();
  const place = source ? ` at line ${line} (${clip(source, LONGEST_LINE)})` : '';
  const done = actions.filter(({ result }) => result.ok).length;
  const extent = done ? `It had done ${plural(done, 'action')} by then.` : 'It had completed no action.';
  return `The script ${kind === 'paused' ? 'stopped' : 'failed'}${place}: ${message} ${extent}`;
}

function listLast(most: number, noun: string, lines: string[]): string[] {
  if (!lines.length) return [];
  const title = lines.length > most ? `Its last ${plural(most, noun)}:` : `Its ${noun}s:`;
  return [title, ...lines.slice(-most).map((line) => `  ${clip(line, LONGEST_LINE)}`)];
}
