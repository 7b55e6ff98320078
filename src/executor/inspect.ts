// Finds out what an action would do, without doing any of it.
import { isDeepStrictEqual } from 'node:util';
import type { ActionSpace } from '../actions/action-space.ts';
import { dropTargetOf, hasEffect, isCommand } from '../actions/commands.ts';
import type { FrameContext } from '../browser/frame-context.ts';
import type { Effects, FormState } from '../browser/in-page/effects.ts';
import { type Listener, listenersOf } from '../browser/listeners.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { AnyAction, Target } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import { squash } from '../core/text.ts';
import { rowKey, signatureOf, toPageElement } from '../perception/element-identity.ts';
import { dialogOf } from '../perception/header.ts';
import type { ProposedAction } from '../safety/confirm.ts';
import { gravest, judge, type RiskSubject } from '../safety/risk.ts';
import { handlerFor } from './commands/index.ts';
import { addressOf, historyEntry } from './commands/navigate.ts';
import { type Located, TargetResolver } from './locate.ts';
import { targetKey } from './operation.ts';

export interface Inspection {
  /** Redacted, and fit to be shown. */
  proposed: ProposedAction;
  /** What its `target` and `to` were found to be. */
  found: Map<string, Located>;
  /** What the page said of its target. */
  subject: RiskSubject;
  tab: Tab;
  /** Its target, or for a key with none, what has the focus. */
  target?: Located;
  /** Equal for as long as the action would do the same thing to the same element. */
  identity: string;
}

export type ApprovalTerms = Record<string, unknown> & { [FIELDS_TERM]?: FormState['fields'] };

export const FIELDS_TERM = 'a field of the form';

const HISTORY_OFFSETS: Record<string, number> = { back: -1, reload: 0, forward: 1 };
const CLOCK = /\b\d{1,2}:\d\d:\d\d\b/g;
const MONEY = /\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc}/gu;

/** What an action points at. */
export interface FoundTargets extends Pick<Inspection, 'tab' | 'found' | 'target'> {
  /** Where a drag ends. */
  to?: Located;
}

/** Throws if one is not found. The action's variables must have been filled in. */
export async function findTargets(session: Session, actions: ActionSpace, action: AnyAction): Promise<FoundTargets> {
  const tab = await session.tab();
  const locator = new TargetResolver(session, tab);
  const suits = handlerFor(actions, action)?.suits;

  const found = new Map<string, Located>();
  const find = async (target: Target): Promise<Located> => {
    const located = await locator.locate(target, target === action.target ? suits : undefined);
    found.set(targetKey(target), located);
    return located;
  };
  const target = actions.traitsOf(action).awaitsTarget
    ? undefined
    : action.target
      ? await find(action.target)
      : action.command === 'press'
        ? await focusOf(tab)
        : undefined;
  const drop = !actions.custom(action) && isCommand(action, 'drag') ? dropTargetOf(action) : undefined;
  return { tab, found, target, to: drop ? await find(drop) : undefined };
}

/** Throws if the action's target is not found. Its variables must have been filled in. */
export async function inspect(session: Session, actions: ActionSpace, action: AnyAction): Promise<Inspection> {
  const { tab, found, target: aimed, to } = await findTargets(session, actions, action);
  const locator = new TargetResolver(session, tab);
  const custom = actions.custom(action);
  const [element, effects] = aimed
    ? await Promise.all([freshElement(locator, aimed), aimed.frame.call('effectsOf', aimed.key)])
    : [];

  const tool = !custom && isCommand(action, 'call_tool') ? tab.tools.get(action.tool) : undefined;
  const subject: RiskSubject = {
    url: tab.page.url(),
    role: element?.role,
    wording:
      element?.name ??
      (tool && `${tool.name.replace(/[_.-]|(?<=[a-z])(?=[A-Z])/g, ' ')} ${tool.description}`) ??
      dialogOf(session, tab)?.message ??
      '',
    effects,
    listeners: custom || !hasEffect(action, 'press', 'fill') ? [] : await listenersAround(tab, aimed, effects),
    address: custom ? undefined : await addressFor(action, tab),
  };
  const { risk, destination } = custom
    ? { risk: custom.risk ?? 'unknown', destination: undefined }
    : judge(action, subject);
  const atDrop = to && judge(action, { ...subject, wording: to.element.name }).risk;
  const proposed = session.redactor.hide({
    action,
    ...(element && { element }),
    risk: gravest([risk, atDrop ?? 'none']),
    ...(destination && { destination: session.redactor.clean(destination) }),
  });
  const identity = JSON.stringify([
    tab.id,
    subject.wording,
    subject.address,
    proposed.risk,
    essenceOf(element, effects),
    essenceOf(to?.element),
  ]);
  return { proposed, found, subject, tab, target: aimed, identity };
}

/** What a person who approves an action takes to be settled. Each term is named as a message would name it. */
export async function approvalTerms({ tab, target, proposed, subject }: Inspection): Promise<ApprovalTerms> {
  const address = { 'the address': subject.url };
  if (tab.dialog) return { ...address, 'the dialog': tab.dialog.message() };
  if (subject.address) return address;
  const form = await (target?.frame ?? (await tab.mainFrame())).call('readForm', target?.key);
  return {
    ...address,
    'its target': proposed.element && proposed.action.target ? signatureOf(proposed.element) : '',
    'where the form is sent': form.destination,
    [FIELDS_TERM]: form.fields,
    'what the form sends': form.extras,
    'the text of the form': squash(form.text).replace(CLOCK, ''),
  };
}

/** The first of the `approved` terms that no longer holds. */
export function changedTerm(approved: ApprovalTerms, now: ApprovalTerms): string | undefined {
  return Object.keys(approved).find((term) => !isDeepStrictEqual(approved[term], now[term]));
}

/** Times and counts in a row may tick; what it is about, and its sums of money, may not. */
function essenceOf(element: PageElement | undefined, effects?: Effects): unknown {
  return (
    element && [
      element.role,
      element.name,
      rowKey(element.row),
      element.row?.match(MONEY),
      effects?.href,
      effects?.form,
    ]
  );
}

/** An id resolves to the element as it was last observed, but a person must be shown it as it is. */
async function freshElement(locator: TargetResolver, { frame, key, element }: Located): Promise<PageElement> {
  const node = element.id || !element.role ? await locator.nodeOf(frame, key) : undefined;
  const {
    role = element.role,
    name = element.name,
    row = element.row,
    href,
  } = node ? toPageElement(node, element.id) : element;
  // Through JSON, so that no field is present but undefined.
  return JSON.parse(JSON.stringify({ ...element, role, name, row, href }));
}

/** Those that would hear the action. A label passes it on to its control, which may be anywhere. */
async function listenersAround(tab: Tab, aimed: Located | undefined, effects?: Effects): Promise<Listener[]> {
  if (!aimed) return tab.dialog ? [] : listenersOf(await tab.mainFrame());
  const keys = new Set([aimed.key, effects?.controlKey ?? aimed.key]);
  return (await Promise.all([...keys].map((key) => listenersOf(aimed.frame, key)))).flat();
}

/** The element that a key would go to, through any frames. */
async function focusOf(tab: Tab): Promise<Located | undefined> {
  for (let frame: FrameContext | undefined = await tab.mainFrame(); frame; ) {
    const key: number | undefined = await frame.call('focusedKey');
    if (key === undefined) return undefined;
    if (!(await frame.call('effectsOf', key)).frame) return { frame, key, element: { id: '', role: '', name: '' } };
    frame = await tab.frames.inside(frame, key);
  }
  return undefined;
}

async function addressFor({ command, url }: AnyAction, tab: Tab): Promise<string | undefined> {
  if (command === 'navigate') return addressOf(String(url).trim(), tab.page.url()).href;
  const offset = HISTORY_OFFSETS[command];
  return offset === undefined ? undefined : (await historyEntry(tab, offset))?.url;
}
