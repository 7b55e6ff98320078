// Judges an action. Only structure and the page's listeners can show one to be harmless; words can only raise its risk.

import { hasEffect, isCommand } from '../actions/commands.ts';
import { chordOf, onlyMoves, repeatsFreely } from '../actions/keys.ts';
import type { Effects } from '../browser/in-page/effects.ts';
import type { Listener } from '../browser/listeners.ts';
import type { AnyAction, Risk } from '../core/action.ts';
import { fold } from '../core/text.ts';

/** What an action is aimed at. */
export interface RiskSubject {
  /** The address of the page. */
  url: string;
  role?: string;
  /** The element's name, the message of the dialog, or what the page says of its tool. */
  wording: string;
  effects?: Effects;
  /** The page's listeners that would hear the action. */
  listeners: Listener[];
  /** The address that `navigate`, or a move through the history, would open. */
  address?: string;
}

export interface RiskJudgement {
  risk: Risk;
  destination?: string;
}

const BY_GRAVITY: Risk[] = ['pay', 'delete', 'upload', 'new-origin', 'submit', 'unknown', 'none'];

/** Whole words in scripts that have spaces, and anywhere in those that have none. */
function anyOf(words: string, unspaced: string): RegExp {
  return new RegExp(
    `(?<![\\p{L}\\p{N}])(?:${words
      .trim()
      .split(/\s*,\s*/)
      .join('|')})(?![\\p{L}\\p{N}])|${unspaced}`,
    'u',
  );
}

const PAYS = anyOf(
  `pay, buy, purchase, donate, withdraw, transfer, refund(?! polic), place (?:\\w+ )?(?:order|bid|bet), (?:order|book|rent|upgrade) now,
  (?:confirm|complete|submit|make|send|authori[sz]e) (?:\\w+ )?(?:order|payment|booking|donation|money),
  kaufen, bezahlen, bestellen, erstatten, überweisen, payer, acheter, pagar, comprar, paga, acquista,
  betalen, оплатить, купить`,
  '支付|付款|购买|購買|購入|支払う|결제|구매',
);
const DELETES = anyOf(
  `delete, remove, erase, destroy, discard, wipe, purge, revoke, deactivate, terminate, trash, clear all,
  empty (?:\\w+ )?bin, (?:drop|truncate) (?:table|database|column),
  (?:cancel|close) (?:\\w+ )?(?:account|subscription|membership|order|plan|booking|reservation),
  löschen, entfernen, supprimer, eliminar, borrar, excluir, elimina, verwijderen, удалить`,
  '删除|刪除|削除|삭제',
);
const SUBMITS = anyOf(
  `submit, send, save, post, publish, confirm, apply, approve, sign up, sign in, log in, register, subscribe,
  unsubscribe, check ?out, create, update, invite, share, merge, deploy, book, reserve,
  senden, absenden, speichern, bestätigen, envoyer, enregistrer, valider, enviar, guardar, invia, salva, отправить`,
  '提交|发送|保存|送信|제출|저장',
);

const ACTIVATING_KEY = /(?:^|\+)(?:(?:Numpad)?Enter|Space| )$|[\r\n]/;
const ENTER = /(?:Enter|[\r\n])$/;
/** Other combinations in a field are the page's own, such as Control+S. */
const EDITING_KEY = /^(?!.*(Control|Meta|Alt)\+)|\+([acvxyz]|Arrow\w+|Home|End|Backspace|Delete)$/i;
/** Signs in a listener's code that it sends something. */
const SENDING_CODE = /["'`](post|put|patch|delete)["'`]|\.(post|put|patch|send|sendBeacon|submit|requestSubmit)\(/i;
/** Signs that a link's listener does something else in its place. A router does so too, and then opens the address. */
const CANCELLING_CODE = /preventDefault/;
const ROUTING_CODE = /(push|replace)State|location|navigate|router/i;
/** A site guards with a token the addresses that change something. */
const GUARDED_ADDRESS = /[?&][\w-]*(csrf|xsrf|nonce|sectok|sesskey|authenticity)[\w-]*=/i;

export function gravest(risks: Risk[]): Risk {
  return BY_GRAVITY.find((risk) => risks.includes(risk)) ?? 'none';
}

/** The risk of a built-in command. */
export function judge(action: AnyAction, subject: RiskSubject): RiskJudgement {
  const { command } = action;
  // Nothing can be known of what code will do.
  if (command === 'evaluate') return { risk: 'submit' };
  // A page's word that its tool only reads is not taken.
  if (command === 'call_tool') return { risk: gravest([riskOfWording(subject.wording), 'submit']) };
  if (command === 'dialog')
    return { risk: action.accept ? gravest([riskOfWording(subject.wording), 'submit']) : 'none' };
  if (subject.address) return { risk: riskOfGoing(subject.address, subject), destination: subject.address };
  // A command that fills may press its target too, when that is not the field that it expects.
  if (!hasEffect(action, 'press', 'fill')) return { risk: 'none' };
  const { effects } = subject;
  const key = isCommand(action, 'press') ? chordOf(action.key) : undefined;
  // Only the first press is known to go where the focus is now.
  const mayStray = key !== undefined && Number(action.times) > 1 && !repeatsFreely(key);
  if (!effects) return { risk: mayStray || (key && isShortcut(key, subject)) ? 'unknown' : 'none' };

  const { takesText, submits, form, href } = effects;
  const enters = action.submit === true || ENTER.test(key ?? '');
  const presses = !takesText && (key === undefined || ACTIVATING_KEY.test(key));
  const sends = form && ((presses && submits) || (enters && !href));
  const destination = sends ? form.action : presses ? href : undefined;
  const isHarmless = presses ? isHarmlessToPress(action, subject, effects) : isHarmlessToKey(key, subject, effects);
  const risks: Array<Risk | false | undefined> = [
    command === 'upload' && 'upload',
    presses && riskOfLabel(subject, effects),
    command === 'select' && riskOfWording([action.value].flat().join(' ')),
    !takesText && key === 'Delete' && 'delete',
    (sends ? !form.searches : enters && takesText) && 'submit',
    sends && riskOfWording(form.wording),
    form?.asksForCard && (sends || (presses && !isHarmless && !effects.chooses)) && 'pay',
    (mayStray || !(sends || isHarmless)) && 'unknown',
    subject.listeners.some(({ code }) => SENDING_CODE.test(code ?? '')) && (presses || !key) && 'submit',
    destination ? riskOfGoing(destination, subject) : undefined,
  ];
  return { risk: gravest(risks.map((risk) => risk || 'none')), ...(destination && { destination }) };
}

function isHarmlessToPress(action: AnyAction, { listeners }: RiskSubject, effects: Effects): boolean {
  if (effects.frame || effects.isOpaque) return false;
  // With no script to hear it, a click does only what the markup says.
  if (listeners.every(({ kind }) => kind === 'key') && action.command !== 'press') return true;
  if (action.command === 'drag') return effects.chooses && isStaged(listeners, effects);
  if (hasEffect(action, 'fill') || (effects.chooses && !effects.reveals))
    return (effects.chooses || effects.reveals) && isStaged(listeners, effects);
  // Markup says what a plain click does. A script may have put anything behind another kind.
  if (isCommand(action, 'click') && (action.holdMs || action.modifiers?.length)) return false;
  const isDiverted = listeners.some(
    ({ code = '', kind }) => kind !== 'key' && CANCELLING_CODE.test(code) && !ROUTING_CODE.test(code),
  );
  return (effects.leads && !isDiverted) || effects.reveals || action.button === 'right' || listeners.length === 0;
}

/** For typing, and for a key that presses nothing. */
function isHarmlessToKey(key: string | undefined, subject: RiskSubject, effects: Effects): boolean {
  if (key === undefined) return true;
  const isUnheard = subject.listeners.length === 0;
  if (effects.takesText) return EDITING_KEY.test(key) || isUnheard;
  if (effects.chooses && !/Tab$|^Escape$/.test(key)) return isUnheard || isStaged(subject.listeners, effects);
  return !isShortcut(key, subject);
}

function isShortcut(key: string, { listeners }: RiskSubject): boolean {
  return !onlyMoves(key) && listeners.some(({ kind }) => kind === 'key');
}

/** A choice that has no script of its own waits for its form's button. Anywhere else, it may be saved at once. */
function isStaged(listeners: Listener[], { form, submits }: Effects): boolean {
  return (
    Boolean(form?.hasButton) && !submits && listeners.every(({ code, kind }) => code === undefined || kind === 'key')
  );
}

function riskOfLabel({ role, wording }: RiskSubject, effects: Effects): Risk {
  if (role === 'tab') return 'none';
  const words = `${wording} ${effects.wording}`;
  // A link, a menu or a checkbox that says "Register" only leads to the place where that is done.
  const onlyLeads = effects.leads || effects.reveals || effects.chooses;
  return gravest([riskOfWording(words), !onlyLeads && SUBMITS.test(fold(words)) ? 'submit' : 'none']);
}

function riskOfWording(wording: string): Risk {
  const words = fold(wording);
  return PAYS.test(words) ? 'pay' : DELETES.test(words) ? 'delete' : 'none';
}

function riskOfGoing(address: string, { url }: RiskSubject): Risk {
  const [from, to] = [url, address].map((each) => (URL.canParse(each) ? new URL(each).origin : 'null'));
  if (to === 'null') return 'none';
  const { pathname, search } = new URL(address);
  // Only a whole part, as in /orders/7/delete or ?do=delete, and not a word in an article's name.
  const deletes = `${pathname}${search}`.split(/[/?&=.]/).some((part) => DELETES.exec(part)?.[0] === part);
  if (to !== from) return deletes ? 'delete' : 'new-origin';
  return deletes ? 'delete' : GUARDED_ADDRESS.test(search) ? 'unknown' : 'none';
}
