// Finds out what an action would do, without doing any of it.
import type { ActionSpace } from '../actions/action-space.ts';
import type { FrameContext } from '../browser/frame-context.ts';
import type { Effects } from '../browser/in-page/effects.ts';
import type { Session } from '../browser/session.ts';
import type { Tab } from '../browser/tab.ts';
import type { Action, Target } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import { rowKey, toPageElement } from '../perception/element-identity.ts';
import { dialogOf } from '../perception/header.ts';
import type { ProposedAction } from '../safety/confirm.ts';
import { gravest, judge, type RiskSubject } from '../safety/risk.ts';
import { handlerFor } from './commands/index.ts';
import { addressOf } from './commands/navigate.ts';
import { type Located, TargetResolver } from './locate.ts';
import { targetKey } from './operation.ts';

export interface Inspection {
  /** Redacted, and fit to be shown. */
  proposed: ProposedAction;
  /** What its `target` and `to` were found to be. */
  found: Map<string, Located>;
  /** What the page said of its target. */
  subject: RiskSubject;
  /** The document that its target is in. */
  frame?: FrameContext;
  /** Equal for as long as the action would do the same thing to the same element. */
  identity: string;
}

const MONEY = /\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc}/gu;

/** Throws if the action's target is not found. Its variables must have been filled in. */
export async function inspect(session: Session, actions: ActionSpace, action: Action): Promise<Inspection> {
  const tab = await session.tab();
  const locator = new TargetResolver(session, tab);
  const spec = actions.get(action.command);
  const custom = spec && 'run' in spec ? spec : undefined;
  const { findsTarget, suits } =
    action.command === 'script' ? { findsTarget: true, suits: undefined } : handlerFor(actions, action.command);

  const found = new Map<string, Located>();
  const find = async (target: Target): Promise<Located> => {
    const located = await locator.locate(target, target === action.target ? suits : undefined);
    found.set(targetKey(target), located);
    return located;
  };
  const aimed = findsTarget
    ? undefined
    : action.target
      ? await find(action.target)
      : action.command === 'press'
        ? await focusOf(tab)
        : undefined;
  const to = !custom && action.command === 'drag' ? await find(action.to as Target) : undefined;
  const [element, effects] = aimed
    ? await Promise.all([freshElement(locator, aimed), aimed.frame.call('effectsOf', aimed.key)])
    : [];

  const subject: RiskSubject = {
    url: tab.page.url(),
    role: element?.role,
    wording: element?.name ?? dialogOf(session, tab)?.message ?? '',
    effects,
    address: custom ? undefined : await addressFor(action, tab),
  };
  const { risk, destination } = custom
    ? { risk: custom.risk ?? 'none', destination: undefined }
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
  return { proposed, found, subject, frame: aimed?.frame, identity };
}

/** Whether two inspections of one action found the same page, element and form. */
export function isUnchanged(before: Inspection, now: Inspection): boolean {
  return (
    before.identity === now.identity &&
    before.frame === now.frame &&
    before.subject.url === now.subject.url &&
    before.subject.effects?.contents === now.subject.effects?.contents
  );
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

async function addressFor({ command, url }: Action, tab: Tab): Promise<string | undefined> {
  if (command === 'navigate') return addressOf(String(url).trim(), tab.page.url()).href;
  if (command !== 'back') return undefined;
  const { currentIndex, entries } = await tab.guard((await tab.cdp()).send('Page.getNavigationHistory'));
  return entries[currentIndex - 1]?.url;
}
