// A step as people are shown it, as plain data. The reports, the service's page and the terminal only draw it.
import type { ActionResult, AnyAction } from '../core/action.ts';
import type { Observation, PageElement, Screenshot } from '../core/observation.ts';
import type { Step } from '../core/step.ts';
import { duration, spending } from './format.ts';

/** Left, top, width and height, in a screenshot's pixels. */
export type OutlineBox = NonNullable<Screenshot['boxes']>[string];

/** An action, and what came of it. */
export interface ActionDisplay {
  /** `waiting` is for a person. `skipped` has no result. */
  state: 'ok' | 'failed' | 'waiting' | 'skipped';
  /** Such as `type textbox "Name" text: "Ada"`. */
  label: string;
  /** Of a script. */
  code?: string;
  message: string;
  errorKind?: string;
  sent?: 'sent' | 'maybe sent';
  duration?: string;
  /** Where it was aimed, in the screenshot. */
  outlines: OutlineBox[];
  /** What a script did and logged. */
  inner: ActionDisplay[];
  logs: string[];
  /** What went wrong in the page meanwhile. */
  pageErrors: string[];
}

/** The page, what was decided on it, and what that took. */
export interface StepDisplay {
  title: string;
  /** Who decided, if not the model, and whether it was undone. */
  tags: string[];
  /** Its time and its spending, as far as they are known. */
  figures: string;
  note?: string;
  actions: ActionDisplay[];
}

const SOURCES: Record<string, string> = { replay: 'replayed', approval: 'approved' };
const POINT_RADIUS = 12;

/** Outlines are for `screenshot`, which is the step's own unless another is given. */
export function displayStep(step: Step, screenshot = step.screenshot): StepDisplay {
  const { observation, decision, results, rolledBack, usage, durationMs } = step;
  const { source, note, actions } = decision;
  return {
    title: observation.title || observation.url || 'Untitled page',
    tags: [...(source ? [SOURCES[source] ?? source] : []), ...(rolledBack ? ['rolled back'] : [])],
    figures: [durationMs !== undefined && duration(durationMs), usage && spending(usage)].filter(Boolean).join(' · '),
    note,
    actions: actions.map((action, index) => displayAction(action, results[index], observation, screenshot)),
  };
}

/** What a planner proposed is recorded even where it was not a valid action, so `proposed` may be anything. */
export function displayAction(
  proposed: unknown,
  result: ActionResult | undefined,
  observation?: Observation,
  screenshot?: Screenshot,
): ActionDisplay {
  const { code, ...action } = Object(result?.edited ?? proposed);
  const elements = observation?.elements ?? [];
  const named = elements.filter(({ id, name }) => id === action.target || name === action.target);
  const element = result?.element ?? (named.length === 1 ? named[0] : undefined);
  // A successful finish has its message as its result, and its output is shown with the run.
  const shown = action.command === 'finish' && result?.ok ? { command: action.command, status: action.status } : action;
  return {
    state: !result ? 'skipped' : result.pending ? 'waiting' : result.ok ? 'ok' : 'failed',
    label: actionLabel(shown, element),
    code: code === undefined ? undefined : String(code),
    message: result?.message ?? 'Not attempted.',
    errorKind: result?.error?.kind,
    sent: result?.submitted && (result.submitted === 'yes' ? 'sent' : 'maybe sent'),
    duration: result?.durationMs === undefined ? undefined : duration(result.durationMs),
    outlines: screenshot
      ? [...outline(screenshot, action.target, element), ...outline(screenshot, action.to, result?.to)]
      : [],
    inner: result?.script?.actions.map((each) => displayAction(each.action, each.result)) ?? [],
    logs: result?.script?.logs ?? [],
    pageErrors: result?.logs?.map(({ text }) => text) ?? [],
  };
}

/** Such as `type textbox "Name" text: "Ada"`. No value is cut. */
export function actionLabel(action: AnyAction, element?: Pick<PageElement, 'role' | 'name'>): string {
  const { command = '?', target, ...fields } = Object(action);
  const aim = element ? `${element.role} ${JSON.stringify(element.name)}` : JSON.stringify(target);
  const details = Object.entries(fields).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return [String(command), aim, ...details].filter(Boolean).join(' ');
}

function outline({ boxes = {}, scale }: Screenshot, target: unknown, element?: PageElement): OutlineBox[] {
  const { x, y } = Object(target);
  if (typeof x === 'number' && typeof y === 'number')
    return [[x * scale - POINT_RADIUS, y * scale - POINT_RADIUS, 2 * POINT_RADIUS, 2 * POINT_RADIUS]];
  const box = boxes[element?.id ?? ''];
  return Array.isArray(box) ? [box] : [];
}
