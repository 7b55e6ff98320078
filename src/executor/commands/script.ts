// The `script` command. It touches nothing itself: each of its actions goes back through the executor.
import type { ActionSpace } from '../../actions/action-space.ts';
import { isRecord } from '../../actions/repair.ts';
import type { Session } from '../../browser/session.ts';
import type { Action, ActionResult, ScriptReport } from '../../core/action.ts';
import { abortable, checkSignal, Deadline } from '../../core/deadline.ts';
import { causeOf, type ErrorKind, failureOf, isKind, TabwrightError } from '../../core/errors.ts';
import { exceeded, type ScriptLimits, withDefaults } from '../../sandbox/limits.ts';
import type { Host } from '../../sandbox/sandbox.ts';
import type { ExecuteOptions } from '../options.ts';
import { QUERIES } from '../script/queries.ts';
import { resultOf, type ScriptEnding } from '../script/result.ts';
import { ScriptSource } from '../script/source.ts';

/** What the executor lends to a script. */
export interface ScriptContext {
  session: Session;
  actions: ActionSpace;
  limits: ScriptLimits | undefined;
  execute(action: Action, options: ExecuteOptions): Promise<ActionResult>;
}

/** Failures that end a script, whatever it catches. */
const UNCATCHABLE: ErrorKind[] = ['aborted', 'limit', 'hook', 'paused'];

/** `code` is as it was written, with its placeholders. */
export function runScript(code: string, stage: ScriptContext, options: ExecuteOptions): Promise<ActionResult> {
  return new ScriptRun(code, stage, options).result();
}

class ScriptRun {
  readonly #performed: ScriptReport['actions'] = [];
  readonly #limits: Required<ScriptLimits>;
  readonly #source: ScriptSource;
  readonly #commands: string[];
  readonly #deadline: Deadline;

  constructor(
    private readonly code: string,
    private readonly stage: ScriptContext,
    private readonly options: ExecuteOptions,
  ) {
    this.#limits = withDefaults(stage.limits);
    this.#source = new ScriptSource(code, options.variables);
    // Only a planner can end a run; a script returns instead.
    this.#commands = stage.actions.names.filter(
      (name) => name !== 'script' && name !== 'finish' && (options.commands?.includes(name) ?? true),
    );
    this.#deadline = new Deadline(this.#limits.timeoutMs, () => exceeded('timeoutMs', this.#limits), options.signal);
  }

  async result(): Promise<ActionResult> {
    const started = performance.now();
    try {
      const { Sandbox } = await this.#deadline.excluding(import('../../sandbox/sandbox.ts'));
      const { code, probe } = this.#source;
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
    const result = await this.stage.execute(action, {
      ...this.options,
      approved: false,
      variables,
      signal,
      offTheClock,
    });
    this.#performed.push({ action: this.#source.restore(called), result });
    checkSignal(signal);
    if (result.ok) return { value: result };
    const error = new TabwrightError(result.pending ? 'paused' : (result.error?.kind ?? 'unknown'), result.message);
    if (UNCATCHABLE.includes(error.kind)) throw error;
    return error;
  }

  async #query(name: string, input: unknown): ReturnType<Host> {
    const { session } = this.stage;
    const { signal } = this.#deadline;
    try {
      return { value: await abortable(Promise.resolve(QUERIES[name]?.(session, this.#source.restore(input))), signal) };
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
