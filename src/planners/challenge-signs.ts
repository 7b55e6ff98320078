// Tells from an observation whether a page is asking for proof of a person.
import type { Observation, PageElement } from '../core/observation.ts';
import { piecesOf } from '../core/page-text.ts';
import { fold, hasPhrase } from '../core/text.ts';

export interface Challenge {
  /**
   * `check` tests the browser and may pass by itself; `wall` is all that there is to do on the page; `widget` is one
   * part of a busy page, which the task may not need, or is only spoken of.
   */
  kind: 'check' | 'wall' | 'widget';
  /** Only the page's prose says so, as an article about CAPTCHAs may too. That alone never stops a run. */
  isHearsay?: boolean;
  /** What a person would operate to answer it. */
  controls: PageElement[];
}

const FRAME_NAME = /captcha|(security|verification|human) challenge|human verification|arkose/i;
const FRAME_ADDRESS =
  /^https?:\/\/([^/]+\.)?(hcaptcha\.com|challenges\.cloudflare\.com|captcha-delivery\.com|arkoselabs\.com|funcaptcha\.com|geetest\.com)\/|\/recaptcha\/(api2|enterprise)\//;
const PAGE_ADDRESS = /^https?:\/\/[^/]*google\.[a-z.]+\/sorry\/|\/cdn-cgi\/challenge-platform\/|\/validateCaptcha\b/;

const CLAIM = /\b(I['’]?m|I am) (not a (ro)?bot|(a )?human)\b/i;
const DEMAND =
  /\b(verify|confirm|prove) (that )?you(['’]re| are) (not a (ro)?bot|(a )?human)\b|\b(complete|solve) (the|this) (captcha|security check)\b|unusual traffic from your/i;
const ANSWER_FIELD =
  /^((enter|type|solve) (the )?)?captcha( (code|text|answer))?\W*$|\b(characters|letters|text|code) (you see|(shown )?(in|from) the (image|picture))/i;
const BROWSER_CHECK = /checking (your browser|if the site connection is secure)|verifying (that )?you are (a )?human/i;
const SMALL_PRINT = /privacy|terms|logo|about|feedback/i;

/** A page with more to operate, or more to read, is about something else. */
const MOST_WALL_CONTROLS = 12;
const LONGEST_WALL_TEXT = 1_200;

/** A challenge that is on show and has not been answered. An invisible or solved one is none. */
export function findChallenge(observation: Observation): Challenge | undefined {
  const { url, text, elements, frames = [] } = observation;
  const known = frames.filter((frame) => FRAME_ADDRESS.test(frame.url)).map(({ name }) => name);
  const isFramed = (element: PageElement): boolean =>
    element.frames?.some((name) => FRAME_NAME.test(name) || known.includes(name)) ?? false;
  const parts = elements.filter((element) => isFramed(element) || isOwnControl(element));
  const isBare = elements.length - parts.length <= MOST_WALL_CONTROLS;

  const controls = parts.filter(isAnswerable);
  const isSolved = controls.some(isAnswered);
  const waiting = controls.filter(({ states }) => !states?.includes('covered'));
  if (isSolved) return undefined;
  if (waiting.length) {
    // A puzzle opens over the page, however busy that is.
    const isPuzzle = waiting.filter(isFramed).length > 2;
    return { kind: isBare || isPuzzle ? 'wall' : 'widget', controls: waiting };
  }

  if (!isBare || text.length > LONGEST_WALL_TEXT) return undefined;
  // Not controls, whose values may be words that were typed into a search box.
  const prose = [observation.title, ...piecesOf(observation).flatMap(({ id, text }) => (id ? [] : text))].join('\n');
  const hasWidget = parts.length > 0 || known.length > 0 || frames.some(({ name }) => FRAME_NAME.test(name));
  const isKnownPage = PAGE_ADDRESS.test(url);
  if (BROWSER_CHECK.test(prose)) return { kind: 'check', controls: [], isHearsay: !hasWidget && !isKnownPage };
  if (hasWidget) return undefined;
  if (isKnownPage) return { kind: 'wall', controls: [] };
  if (!DEMAND.test(prose)) return undefined;
  const isMeant = ({ role, name }: PageElement): boolean =>
    role !== 'textbox' && (role !== 'button' || !name || hasPhrase(fold(prose), fold(name)));
  return { kind: 'widget', controls: elements.filter(isAnswerable).filter(isMeant), isHearsay: true };
}

/** A challenge that the site draws itself. */
function isOwnControl({ role, name, purpose }: PageElement): boolean {
  if (purpose === 'captcha') return true;
  if (role === 'textbox') return ANSWER_FIELD.test(name);
  return /^(checkbox|button|slider)$/.test(role) && (CLAIM.test(name) || DEMAND.test(name));
}

/** The badge of an invisible widget has nothing but links. */
function isAnswerable({ role, name, states }: PageElement): boolean {
  return (
    /^(checkbox|button|slider|textbox|spinbutton|canvas)$/.test(role) &&
    !SMALL_PRINT.test(name) &&
    (role === 'checkbox' || !states?.includes('disabled'))
  );
}

function isAnswered({ role, value, states }: PageElement): boolean {
  return role === 'checkbox' ? !!states?.includes('checked') : /^(textbox|spinbutton)$/.test(role) && !!value;
}
