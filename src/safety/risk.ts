// Judges an action by its element's wording and markup. A page can lie about both.

import { hasEffect } from '../actions/commands.ts';
import type { Effects } from '../browser/in-page/effects.ts';
import type { Action, Risk } from '../core/action.ts';
import { fold } from '../core/text.ts';

/** What an action is aimed at. */
export interface RiskSubject {
  /** The address of the page. */
  url: string;
  role?: string;
  /** The element's name, or the message of the dialog. */
  wording: string;
  effects?: Effects;
  /** The address that `navigate` or `back` would open. */
  address?: string;
}

export interface Judgement {
  risk: Risk;
  destination?: string;
}

const BY_GRAVITY: Risk[] = ['pay', 'delete', 'upload', 'new-origin', 'submit', 'none'];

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
  `pay, buy, purchase, donate, withdraw, transfer, place (?:\\w+ )?(?:order|bid|bet), (?:order|book|rent|upgrade) now,
  (?:confirm|complete|submit|make|send|authori[sz]e) (?:\\w+ )?(?:order|payment|booking|donation|money),
  kaufen, bezahlen, (?:zahlungspflichtig|kostenpflichtig) bestellen, payer, acheter, pagar, comprar, paga, acquista,
  betalen, оплатить, купить`,
  '支付|付款|购买|購買|購入|支払う|결제|구매',
);
const DELETES = anyOf(
  `delete, remove, erase, destroy, discard, wipe, purge, revoke, deactivate, terminate, trash, clear all,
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

const ACTIVATING_KEY = /(?:^|\+)(?:(?:numpad)?enter|return|space| )$|[\r\n]/i;
const ENTER = /(?:enter|return|[\r\n])$/i;

export function gravest(risks: Risk[]): Risk {
  return BY_GRAVITY.find((risk) => risks.includes(risk)) ?? 'none';
}

/** The risk of a built-in command. */
export function judge(action: Action, subject: RiskSubject): Judgement {
  const { command } = action;
  // Nothing can be known of what code will do.
  if (command === 'evaluate') return { risk: 'submit' };
  if (command === 'dialog')
    return { risk: action.accept ? gravest([riskOfWording(subject.wording), 'submit']) : 'none' };
  if (subject.address) return { risk: riskOfGoing(subject.address, subject), destination: subject.address };
  // A command that fills may press its target too, when that is not the field that it expects.
  if (!hasEffect(action, 'press', 'fill') || !subject.effects) return { risk: 'none' };

  const { takesText, frame, submits, form, href } = subject.effects;
  const key = command === 'press' ? String(action.key) : '';
  const enters = action.submit === true || ENTER.test(key);
  const presses = !takesText && (command !== 'press' || ACTIVATING_KEY.test(key));
  const sends = form && ((presses && submits) || (enters && !href));
  const destination = sends ? form.action : presses ? href : undefined;
  const risks: Array<Risk | false | undefined> = [
    command === 'upload' && 'upload',
    presses && riskOfPressing(subject, subject.effects),
    command === 'select' && riskOfWording([action.value].flat().join(' ')),
    !takesText && /^del(ete)?$/i.test(key) && 'delete',
    (sends || (enters && takesText) || (presses && frame)) && 'submit',
    sends && (form.asksForCard ? 'pay' : riskOfWording(form.wording)),
    destination ? riskOfGoing(destination, subject) : undefined,
  ];
  return { risk: gravest(risks.map((risk) => risk || 'none')), ...(destination && { destination }) };
}

function riskOfPressing({ role = '', wording }: RiskSubject, effects: Effects): Risk {
  const words = `${wording} ${effects.wording}`;
  // A link or a tick box that says "Register" only leads to the place where that is done.
  const onlyLeads = /^https?:[^#]*$/.test(effects.href ?? '') || /^(checkbox|radio|tab)$/.test(role);
  return gravest([riskOfWording(words), !onlyLeads && SUBMITS.test(fold(words)) ? 'submit' : 'none']);
}

function riskOfWording(wording: string): Risk {
  const words = fold(wording);
  return PAYS.test(words) ? 'pay' : DELETES.test(words) ? 'delete' : 'none';
}

function riskOfGoing(address: string, { url }: RiskSubject): Risk {
  const [from, to] = [url, address].map((each) => (URL.canParse(each) ? new URL(each).origin : 'null'));
  return to === 'null' || to === from ? 'none' : 'new-origin';
}
