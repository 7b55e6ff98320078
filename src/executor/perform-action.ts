// Runs one command and tells the truth about it, however it ends.
import type { ActionResult, Target } from '../core/action.ts';
import { abortable, ignore, within } from '../core/deadline.ts';
import { causeOf, type Failure, failureOf, isKind, TabwrightError } from '../core/errors.ts';
import { describeDialog, dialogOf } from '../perception/header.ts';
import { aftermathOf } from './aftermath.ts';
import type { CommandOutcome, Handler, Operation } from './operation.ts';

type Args = Record<string, unknown>;

/** A page that redraws all the time may replace an element between finding it and reaching it. */
const LOCATE_ATTEMPTS = 4;

export function failed(error: Failure): ActionResult {
  return { ok: false, message: error.message, pageChanged: false, error };
}

export async function performAction(handler: Handler<Args>, args: Args, operation: Operation): Promise<ActionResult> {
  try {
    return await resultOf(operation, await abortable(run(handler, args, operation), operation.signal));
  } catch (error) {
    if (isKind(error, 'config')) throw error;
    return await failureResult(operation, error);
  } finally {
    operation.settler?.end();
  }
}

async function run(handler: Handler<Args>, args: Args, operation: Operation): Promise<CommandOutcome> {
  const dialog = dialogOf(operation.session, operation.tab);
  if (dialog && !handler.despiteDialog) throw new TabwrightError('dialog', describeDialog(dialog));
  const target = handler.findsTarget ? undefined : (args.target as Target | undefined);
  for (let attempt = 1; ; attempt++) {
    if (target) operation.located = await operation.locate(target, handler.suits);
    try {
      const outcome = await handler.run(args, operation);
      await operation.conclude();
      return outcome;
    } catch (error) {
      if (!target || !isKind(error, 'stale') || operation.input.landed || attempt === LOCATE_ATTEMPTS) throw error;
    }
  }
}

function elementOf({ located }: Operation): Pick<ActionResult, 'element'> {
  // Through JSON, so that no field is present but undefined.
  return located ? { element: JSON.parse(JSON.stringify(located.element)) } : {};
}

async function resultOf(operation: Operation, { changed, ...outcome }: CommandOutcome): Promise<ActionResult> {
  const { notes, ...effects } = await aftermathOf(operation, outcome.message);
  const [pageChanged, rejection] = await Promise.all([
    effects.navigated === true ||
      operation.transfers.length > 0 ||
      changed === true ||
      abortable(operation.differs(), operation.signal),
    !effects.navigated && abortable(operation.rejection(), operation.signal),
  ]);
  if (rejection) notes.push(rejection);
  const quiet = !pageChanged && changed === undefined && operation.settler && !notes.length;
  const message = [
    outcome.message,
    ...notes,
    ...(quiet ? [`Nothing visible changed${effects.submitted ? ', but a request was sent' : ''}.`] : []),
  ].join(' ');
  const { loadError } = operation.settler?.activity ?? {};
  const error: Failure | undefined = outcome.pending
    ? { kind: 'paused', message }
    : loadError
      ? { kind: 'navigation', message }
      : undefined;
  return { ok: !error, ...outcome, message, pageChanged, ...effects, ...elementOf(operation), ...(error && { error }) };
}

async function failureResult(operation: Operation, cause: unknown): Promise<ActionResult> {
  const { tab, input, session } = operation;
  const gone = tab.closed ? 'browser' : 'unknown';
  const { kind, message: reason } =
    cause instanceof TabwrightError
      ? failureOf(cause)
      : ({ kind: gone, message: session.redactor.clean(causeOf(cause)) } as Failure);
  // Until a load is stopped, the tab answers nothing.
  if (kind === 'timeout' && operation.settler?.activity.idle === false)
    await within(
      1_000,
      tab
        .cdp()
        .then((cdp) => cdp.send('Page.stopLoading'))
        .catch(ignore),
    );
  const { notes, ...effects } = await aftermathOf(operation, reason);
  const uncertain = input.landed && /^(timeout|aborted|limit|browser|stale|unknown)$/.test(kind);
  const caution = uncertain ? ['The input was sent and may have taken effect; look before repeating it.'] : [];
  const message = [reason, ...(kind === 'navigation' ? [] : notes), ...caution].join(' ');
  const pageChanged = effects.navigated === true || (input.landed && !uncertain);
  return {
    ...failed({ kind, message }),
    pageChanged,
    ...(uncertain && { submitted: 'unknown' }),
    ...effects,
    ...elementOf(operation),
  };
}
