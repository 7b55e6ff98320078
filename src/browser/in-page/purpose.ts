// What a control is for, by the markup that browsers, password managers and search engines go by.
import type { ControlPurpose } from '../../core/page-tree.ts';
import { fact } from './facts.ts';
import { isDrawn } from './visibility.ts';

const CREDENTIAL_AUTOFILL = /\b(one-time-code|(current|new)-password|cc-(number|csc))\b/;
/** Programmers name fields in English, whatever the page's language. */
const CREDENTIAL_NAME = /(^|[^a-z])(pass(word|wd|code|phrase)?|pwd|pin|t?otp|secret|cvv|cvc)([^a-z]|$)/i;
const PAGING_CLASS = /(?:^|[\s_-])(?:(next)|prev|previous)(?=$|[\s_-])/i;

export function purposeOf(element: Element): ControlPurpose | undefined {
  if (element instanceof HTMLInputElement && /^(text|search|email|tel|number)$/.test(element.type))
    return purposeOfField(element);
  if (!element.hasAttributes()) return undefined;
  if (/^(?!false$)./.test(element.getAttribute('aria-haspopup') ?? '')) return 'popup';
  const paging = PAGING_CLASS.exec(`${element.getAttribute('rel') ?? ''} ${element.getAttribute('class') ?? ''}`);
  if (!paging) return undefined;
  return paging[1] ? 'next' : 'previous';
}

const purposeOfField = fact((field: HTMLInputElement): ControlPurpose | undefined => {
  const autofill = field.getAttribute('autocomplete') ?? '';
  const names = `${field.name} ${field.id}`;
  if (answersPicture(field, names)) return 'captcha';
  if (CREDENTIAL_AUTOFILL.test(autofill) || CREDENTIAL_NAME.test(names)) return 'credential';
  if (/\busername\b/.test(autofill)) return 'username';
  const searches = field.type === 'search' || field.name === 'q' || field.closest('search,[role=search]');
  return searches ? 'search' : undefined;
});

/** A field beside a picture, where the markup of either says CAPTCHA. A setting such as `captcha_key` has no picture. */
function answersPicture(field: HTMLInputElement, names: string): boolean {
  const isNamed = /captcha/i.test(names);
  for (let box = field.parentElement, depth = 0; box && depth < 3; box = box.parentElement, depth++) {
    const [, another] = box.querySelectorAll('input:not([type=hidden],[type=submit],[type=button])');
    if (another && !isNamed) return false;
    const pictures = [...box.querySelectorAll('img,canvas')];
    if (pictures.some((picture) => (isNamed || saysCaptcha(picture)) && isDrawn(picture))) return true;
  }
  return false;
}

function saysCaptcha(picture: Element): boolean {
  return /captcha/i.test(`${picture.id} ${picture.className} ${picture.getAttribute('src')?.slice(0, 200)}`);
}
