import { TabwrightError } from '../core/errors.ts';
import type { Run } from '../core/run.ts';

/** Thrown by `act` and `assert` when their run does not succeed. */
export class RunError extends TabwrightError {
  override name = 'RunError';

  constructor(
    message: string,
    readonly run: Run,
  ) {
    super(run.error?.kind ?? (run.status === 'paused' ? 'paused' : 'goal'), message);
  }
}
