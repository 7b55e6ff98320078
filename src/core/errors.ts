/** Why an action or a run failed. More kinds may be added, so keep a default branch. */
export type ErrorKind =
  | 'invalid' // the action is malformed, or does not suit its target
  | 'not_found'
  | 'ambiguous'
  | 'covered'
  | 'disabled'
  | 'stale'
  | 'dialog' // a JavaScript dialog must be answered first
  | 'validation' // the page did not keep the value
  | 'timeout'
  | 'navigation'
  | 'challenge' // a CAPTCHA stands in the way
  | 'policy'
  | 'script'
  | 'action' // a caller's own action threw
  | 'hook' // a caller's hook or middleware threw
  | 'model'
  | 'browser'
  | 'store'
  | 'replay'
  | 'limit'
  | 'aborted'
  | 'interrupted' // the run's process died, or is still at work on it
  | 'stuck'
  | 'paused' // a person is needed
  | 'goal' // the planner reported that the goal cannot be reached
  | 'verification' // the planner reported success, and a check did not bear that out
  | 'config'
  | 'unknown';

/** An error as plain JSON. */
export interface Failure {
  kind: ErrorKind;
  message: string;
  /** With kind `model`: it did answer, but with a refusal or with nothing that can be used. Its service is not at fault. */
  badReply?: true;
  /** With kind `model`: its service will refuse this until something is changed, such as the key or the account's credit. */
  permanent?: true;
  /** With kind `model`: how long its service asked to be left alone. */
  retryAfterMs?: number;
}

/** Every error that Tabwright raises. The message says what happened and what to do. */
export class TabwrightError extends Error {
  override name = 'TabwrightError';

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** @internal */
  toFailure(): Failure {
    return { kind: this.kind, message: this.message };
  }
}

/** A wrong call or configuration: the only reason that `run` rejects. */
export class ConfigError extends TabwrightError {
  override name = 'ConfigError';

  constructor(message: string, options?: ErrorOptions) {
    super('config', message, options);
  }
}

/** The model or planner answered, but with nothing that can be used. */
export class BadReply extends TabwrightError {
  constructor(message: string) {
    super('model', message);
  }

  /** @internal */
  override toFailure(): Failure {
    return { ...super.toFailure(), badReply: true };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Node's name for a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** Playwright prefixes its messages with the call and appends a log; only the cause is of use to a reader. */
export function causeOf(error: unknown): string {
  return (messageOf(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: /, '');
}

export function failureOf(error: unknown, otherwise: ErrorKind = 'unknown'): Failure {
  return error instanceof TabwrightError ? error.toFailure() : { kind: otherwise, message: messageOf(error) };
}

export function isKind(error: unknown, ...kinds: ErrorKind[]): error is TabwrightError {
  return error instanceof TabwrightError && kinds.includes(error.kind);
}
