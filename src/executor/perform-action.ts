// Runs one command and tells the truth about it, however it ends.
import { isPassive } from '../actions/commands.ts';
import { describeTransfer } from '../browser/downloads.ts';
import {
  type ActionDetails,
  type ActionFacts,
  type ActionResult,
  failed,
  type LogEntry,
  type Target,
} from '../core/action.ts';
import { abortable, ignore, timeLeft, within } from '../core/deadline.ts';
import { causeOf, type ErrorKind, type Failure, failureOf, isKind, TabwrightError } from '../core/errors.ts';
import { clip, quote } from '../core/text.ts';
import { describeDialog, dialogOf } from '../perception/header.ts';
import { noteEntered } from './changed-rows.ts';
import { withLogs } from './commands/logs.ts';
import type { CommandOutcome, Handler, Operation } from './operation.ts';
import { sentBy } from './sent.ts';
import { describeWitnessed } from './witness.ts';

type Args = { target?: Target };

/** What else happened while a command ran: as data, and as sentences to follow its own. */
interface SideEffects extends Pick<ActionFacts, 'navigated' | 'submitted' | 'requests' | 'downloads' | 'element'> {
  details: ActionDetails;
  notes: string[];
}

/** A page that redraws all the time may replace an element between finding it and reaching it. */
const LOCATE_ATTEMPTS = 4;
const LONGEST_URL = 200;
const LONGEST_SCRIPT_WAIT_MS = 15_000;
/** Failures that leave it open whether input that was sent took effect. */
const INCONCLUSIVE: ErrorKind[] = ['timeout', 'aborted', 'limit', 'browser', 'stale', 'unknown'];

export async function performAction(handler: Handler<Args>, args: Args, operation: Operation): Promise<ActionResult> {
  // What a page logs while it is only read is not the action's doing.
  const log = isPassive(operation.context.traits) ? undefined : operation.session.log.watch();
  let result: ActionResult;
  let logged: LogEntry[] | undefined;
  try {
    result = await resultOf(operation, await abortable(run(handler, args, operation), operation.signal));
  } catch (error) {
    if (isKind(error, 'config')) throw error;
    operation.batch.cancel();
    result = await failureResult(operation, error);
  } finally {
    operation.end();
    logged = log?.end(typesSecret(operation));
  }
  return withLogs(result, logged);
}

/** A page that echoes or logs each key would give away all of a secret but its end, which no redaction could know. */
function typesSecret({ details }: Operation): boolean {
  return Boolean(details.secrets ?? details.password);
}

async function run(handler: Handler<Args>, args: Args, operation: Operation): Promise<CommandOutcome> {
  const { tab, signal, batch, input } = operation;
  const { worksInDialog, awaitsTarget, effect } = operation.context.traits;
  const dialog = dialogOf(operation.session, tab);
  if (dialog && !worksInDialog) throw new TabwrightError('dialog', describeDialog(dialog));
  const target = awaitsTarget ? undefined : args.target;
  // A script that is on its way may wipe what is typed, or be the one that is to hear the click.
  if (!dialog && (effect === 'fill' || effect === 'press'))
    await within(Math.min(timeLeft(signal) / 2, LONGEST_SCRIPT_WAIT_MS), tab.traffic.scriptsArrived(signal));
  for (let attempt = 1; ; attempt++) {
    let hasFound = false;
    try {
      if (target) operation.located = await operation.locate(target, handler.suits);
      if (target && !batch.isSureOf(operation.target) && (await batch.catchUp(operation))) continue;
      hasFound = true;
      const outcome = await handler.run(args, operation);
      await operation.conclude();
      noteEntered(operation.session, operation.located?.element, operation.details);
      return outcome;
    } catch (error) {
      // What the action before has left running may be what this one lacks.
      const hasWaited = await batch.catchUp(operation);
      const isRedrawn = target && hasFound && isKind(error, 'stale') && attempt < LOCATE_ATTEMPTS;
      if (input.landed || !(hasWaited || isRedrawn)) throw error;
    }
  }
}

async function resultOf(operation: Operation, { changed, ...outcome }: CommandOutcome): Promise<ActionResult> {
  const { notes, details, ...effects } = await sideEffectsOf(operation);
  const [differs, invalidField, submitter, witnessed] = await Promise.all([
    effects.navigated === true ||
      operation.transfers.length > 0 ||
      changed === true ||
      abortable(operation.differs(), operation.signal),
    !effects.navigated && abortable(operation.invalidField(), operation.signal),
    abortable(operation.submitter(), operation.signal),
    abortable(operation.witness.take({ discreet: typesSecret(operation) }), operation.signal),
  ]);
  const { scrolled, ...passed } = witnessed;
  const pageChanged = differs || scrolled || passed.messages !== undefined;
  Object.assign(details, passed, submitter && { submitter });
  notes.push(...describeWitnessed(witnessed));
  if (invalidField) {
    details.invalidField = invalidField;
    const problem = invalidField.problem ? `: ${quote(invalidField.problem, 160)}` : '';
    notes.push(`The form was not sent, because the field ${quote(invalidField.name, 160)} is invalid${problem}.`);
  }
  if (!pageChanged && changed === undefined && operation.settler && !notes.length)
    notes.push(`Nothing visible changed${effects.submitted ? ', but a request was sent' : ''}.`);

  const message = [outcome.message, ...notes].join(' ');
  const facts = { ...outcome, message, pageChanged, ...effects, ...withDetails(details) };
  const kind = outcome.pending ? 'paused' : operation.settler?.activity.loadError ? 'navigation' : undefined;
  return kind ? { ok: false, ...facts, error: { kind, message } } : { ok: true, ...facts };
}

async function failureResult(operation: Operation, cause: unknown): Promise<ActionResult> {
  const { tab, input, session } = operation;
  const { kind, message: reason }: Failure =
    cause instanceof TabwrightError
      ? failureOf(cause)
      : { kind: tab.closed ? 'browser' : 'unknown', message: session.redactor.clean(causeOf(cause)) };
  // Until a load is stopped, the tab answers nothing.
  if (kind === 'timeout' && operation.settler?.activity.idle === false) {
    const stopping = tab.cdp().then((cdp) => cdp.send('Page.stopLoading'));
    await within(1_000, stopping.catch(ignore));
  }
  const { notes, details, ...effects } = await sideEffectsOf(operation);
  const uncertain = input.landed && INCONCLUSIVE.includes(kind);
  const caution = uncertain ? ['The input was sent and may have taken effect; look before repeating it.'] : [];
  const message = [reason, ...(kind === 'navigation' ? [] : notes), ...caution].join(' ');
  return {
    ...failed({ kind, message }),
    pageChanged: effects.navigated === true || (input.landed && !uncertain),
    ...(uncertain && { submitted: 'unknown' }),
    ...effects,
    ...withDetails(details),
  };
}

async function sideEffectsOf(operation: Operation): Promise<SideEffects> {
  const { session, tab, settler, newTabs, transfers, located, batch } = operation;
  const navigated =
    operation.navigated && (operation.context.traits.effect === 'navigate' || !(await operation.onlyJumped()));
  const hasJumped = operation.navigated && !tab.page.url().endsWith('#');
  const { clean } = session.redactor;
  const activity = settler?.activity;
  const active = await session.tab().catch(ignore);
  const dialog = activity && active && dialogOf(session, active);
  const details = { ...operation.details };
  const notes: string[] = [];

  if (activity?.loadError) {
    details.networkError ??= activity.loadError;
    notes.push(`The page could not be loaded (${activity.loadError}).`);
  } else if (
    activity &&
    (navigated || hasJumped) &&
    !tab.closed &&
    (activity.status || tab.page.url() !== operation.urlBefore)
  ) {
    details.url = clean(tab.page.url());
    if (!details.requestedUrl?.includes(details.url)) notes.push(`Now at ${clip(details.url, LONGEST_URL)}.`);
  }
  if (activity?.status && activity.status >= 400) details.errorStatus = activity.status;
  if (details.errorStatus) notes.push(`The server answered ${details.errorStatus}.`);
  const { notes: refusals, ...sent } = batch.defers(operation) ? { notes: [] } : await sentBy(operation);
  notes.push(...refusals);
  for (const opened of newTabs) {
    const title = quote(clean((await opened.title()) || opened.page.url()));
    notes.push(`Tab ${opened.id} ${title} opened${opened === active ? ' and is now active' : ''}.`);
  }
  if (newTabs.length) details.openedTabs = newTabs.map(({ id }) => id);
  if (active && active !== tab) details.activeTab = active.id;
  if (activity && tab.closed) notes.push(`The tab closed${active ? `; ${active.id} is now active` : ''}.`);
  notes.push(...transfers.map((transfer) => clean(describeTransfer(transfer))));
  if (activity?.openedFileChooser) details.fileChooser = true;
  if (details.fileChooser) notes.push('It opens a file chooser; use the upload command on it.');
  if (activity?.overdue) details.overdue = true;
  if (details.overdue) notes.push('A request is still waiting for its answer.');
  if (dialog) notes.push(describeDialog(dialog));

  const downloads = transfers.flatMap(({ saved }) => saved ?? []);
  return {
    notes,
    details,
    ...((navigated || dialog || active !== tab) && { navigated: true }),
    // What a tab sent as it closed may never have been reported.
    ...(tab.closed && operation.input.landed && { submitted: 'unknown' }),
    ...sent,
    ...(downloads.length > 0 && { downloads }),
    // Through JSON, so that no field is present but undefined.
    ...(located && { element: JSON.parse(JSON.stringify(located.element)) }),
  };
}

function withDetails(details: ActionDetails): Pick<ActionFacts, 'details'> {
  return Object.keys(details).length ? { details } : {};
}
