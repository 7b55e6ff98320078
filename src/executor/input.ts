// Trusted input, sent straight to the browser.
import type { CDPSession } from 'playwright-core';
import type { Modifier } from '../actions/keys.ts';
import type { Tab } from '../browser/tab.ts';
import type { Point } from '../core/action.ts';
import { checkSignal, ignore, pause, within } from '../core/deadline.ts';
import { isKind } from '../core/errors.ts';

export type Button = 'left' | 'right' | 'middle';

/** How a click is made. */
export interface ClickOptions {
  button?: Button;
  count?: number;
  modifiers?: Modifier[];
  /** How long the button stays down, the last time. */
  holdMs?: number;
}

/** Where a drag goes. */
export interface DragRoute {
  /** Asked once the drag has begun. The last is where it ends. */
  stops(): Promise<Point[]>;
  /** The pointer keeps to the line from stop to stop, as it must to draw or to set a value. */
  exact?: boolean;
}

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const DRAGOVER_INTERVAL_MS = 50;
const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8];
const MODIFIER_BITS = { Alt: ALT, Control: CONTROL, Meta: META, Shift: SHIFT };
/** A drag's moves are about this far apart, and each takes a frame. */
const DRAG_STEP_PX = 12;
const MOST_DRAG_STEPS = 8;
const PUT_BACK_MS = 500;

const PLAIN = "`1234567890-=[]\\;',./ ";
const SHIFTED = '~!@#$%^&*()_+{}|:"<>?';
const CODES = [
  'Backquote',
  ...[...'1234567890'].map((digit) => `Digit${digit}`),
  ...'Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash Space'.split(' '),
];
const KEY_CODES = [192, 49, 50, 51, 52, 53, 54, 55, 56, 57, 48, 189, 187, 219, 221, 220, 186, 222, 188, 190, 191, 32];

interface Key {
  key: string;
  code?: string;
  windowsVirtualKeyCode?: number;
  modifiers?: number;
}

/** Where a character is on a US keyboard. Any other is sent as a key with no code. */
function keyFor(key: string): Key {
  if (/^[a-z]$/i.test(key)) {
    const upper = key.toUpperCase();
    return {
      key,
      code: `Key${upper}`,
      windowsVirtualKeyCode: upper.charCodeAt(0),
      modifiers: key === upper ? SHIFT : 0,
    };
  }
  const index = Math.max(PLAIN.indexOf(key), SHIFTED.indexOf(key));
  return index < 0
    ? { key }
    : {
        key,
        code: CODES[index],
        windowsVirtualKeyCode: KEY_CODES[index],
        modifiers: SHIFTED.includes(key) ? SHIFT : 0,
      };
}

/** The mouse and keyboard of one tab, for the length of one action. */
export class Input {
  /** Whether the page may have received a press or a key, after which the action must not be tried again. */
  landed = false;
  /** When the latest press or key was sent, by `performance.now`. */
  landedAt: number | undefined;
  /** The first press or key is held back until then. */
  notBefore = 0;
  /** Set while a secret or a password is being typed. */
  sensitive = false;
  /** Whether all text is typed key by key, even where the page would not notice. */
  readonly alwaysKeyed: boolean = false;

  constructor(
    protected readonly tab: Tab,
    protected readonly signal: AbortSignal,
  ) {}

  /** Takes the pointer all the way to a point, if it is one that does not jump. Returns whether it went. */
  async travel(_point: Point): Promise<boolean> {
    return false;
  }

  /** Puts the pointer back where it was before it travelled. From then on, it jumps. */
  async retreat(): Promise<void> {}

  move(point: Point): Promise<void> {
    return this.send((cdp) => cdp.send('Input.dispatchMouseEvent', { type: 'mouseMoved', ...point }));
  }

  async click(point: Point, options: ClickOptions = {}): Promise<void> {
    const { modifiers = [] } = options;
    const { keyboard } = this.tab.page;
    const down: Modifier[] = [];
    try {
      // Some pages keep track of the keys themselves, and do not ask the click which are down.
      for (const key of modifiers)
        await this.send(() => {
          down.push(key);
          return keyboard.down(key);
        });
      await this.#pressAndRelease(point, options);
    } finally {
      await Promise.all(down.reverse().map((key) => this.#letGo(keyboard.up(key))));
    }
  }

  /** A move on its own waits for the next frame; with a press right behind it, it does not. */
  async #pressAndRelease(
    point: Point,
    { button = 'left', count = 1, modifiers = [], holdMs }: ClickOptions,
  ): Promise<void> {
    const at = { ...point, modifiers: modifiers.reduce((bits, key) => bits | MODIFIER_BITS[key], 0) };
    const presses = Array.from({ length: count }, (_, index) => [
      { type: 'mousePressed' as const, button, buttons: BUTTON_BITS[button], clickCount: index + 1 },
      { type: 'mouseReleased' as const, button, buttons: 0, clickCount: index + 1 },
    ]);
    const events = [{ type: 'mouseMoved' as const }, ...presses.flat()];
    const dispatch = (cdp: CDPSession, some: typeof events): Promise<unknown> =>
      Promise.all(some.map((event) => cdp.send('Input.dispatchMouseEvent', { ...event, ...at })));
    if (!holdMs) return this.#land((cdp) => dispatch(cdp, events));
    try {
      await this.#land((cdp) => dispatch(cdp, events.slice(0, -1)));
      await pause(holdMs, this.signal);
    } finally {
      if (this.landed) await this.#letGo(this.tab.cdp().then((cdp) => dispatch(cdp, events.slice(-1))));
      this.landedAt = performance.now();
    }
  }

  /** Playwright's mouse is used here because it also plays the browser's part in native drag and drop. */
  async drag(from: Point, { stops, exact = false }: DragRoute): Promise<void> {
    const { mouse } = this.tab.page;
    await this.send(() => mouse.move(from.x, from.y));
    let at = from;
    try {
      await this.#land(() => mouse.down());
      // Pages start a drag only after some movement, and choose the place only on later moves.
      if (!exact) await this.send(() => mouse.move(from.x + 4, from.y + 4, { steps: 2 }));
      for (const stop of await stops()) {
        await this.carry(at, stop, exact);
        at = stop;
      }
      // A browser repeats `dragover` while the pointer rests, and sortable lists ignore those that follow a swap.
      for (const offset of [exact ? 0 : 1, 0]) {
        await pause(DRAGOVER_INTERVAL_MS, this.signal);
        await this.send(() => mouse.move(at.x + offset, at.y));
      }
    } catch (error) {
      // What is being carried is put back, and not dropped wherever the pointer has got to.
      await within(PUT_BACK_MS, mouse.move(from.x, from.y).catch(ignore));
      throw error;
    } finally {
      if (this.landed) await this.#letGo(mouse.up());
    }
  }

  wheel(point: Point, deltaX: number, deltaY: number): Promise<void> {
    return this.send((cdp) => cdp.send('Input.dispatchMouseEvent', { type: 'mouseWheel', ...point, deltaX, deltaY }));
  }

  /** Types one character, with its key events. */
  character(character: string): Promise<void> {
    // A key event holds one UTF-16 unit of text.
    return character.length > 1 || character < ' '
      ? this.insert(character)
      : this.#stroke(keyFor(character), { text: character });
  }

  /** Enters text in one piece, as pasting does. */
  insert(text: string): Promise<void> {
    return this.#land((cdp) => cdp.send('Input.insertText', { text }));
  }

  selectAll(mac: boolean): Promise<void> {
    return this.#stroke({ ...keyFor('a'), modifiers: mac ? META : CONTROL }, { commands: ['selectAll'] });
  }

  /** A key or a chord, by Playwright's names. */
  press(key: string): Promise<void> {
    return this.#land(() => this.tab.page.keyboard.press(key));
  }

  /** One leg of a drag. */
  protected carry(from: Point, to: Point, _exact: boolean): Promise<void> {
    const steps = Math.min(MOST_DRAG_STEPS, Math.floor(Math.hypot(to.x - from.x, to.y - from.y) / DRAG_STEP_PX) + 1);
    return this.send(() => this.tab.page.mouse.move(to.x, to.y, { steps }));
  }

  /** Decides when a key that has just gone down comes up. */
  protected hold(release: () => Promise<unknown>): Promise<unknown> {
    return release();
  }

  #stroke(key: Key, effect: { text: string } | { commands: string[] }): Promise<void> {
    const down = { type: 'text' in effect ? ('keyDown' as const) : ('rawKeyDown' as const), ...key, ...effect };
    return this.#land((cdp) =>
      Promise.all([
        cdp.send('Input.dispatchKeyEvent', down),
        this.hold(() => cdp.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key })),
      ]),
    );
  }

  /** Sends what cannot be taken back. */
  async #land(dispatch: (cdp: CDPSession) => Promise<unknown>): Promise<void> {
    const early = this.notBefore - performance.now();
    if (early > 0) await pause(early, this.signal);
    this.landed = true;
    this.landedAt = performance.now();
    await this.send(dispatch);
  }

  /** A button or a key comes up however the action ends. Behind a dialog, it does so when that closes. */
  #letGo(release: Promise<unknown>): Promise<unknown> {
    return this.tab.guard(release).catch(ignore);
  }

  /** Input that opens a dialog or closes its own tab has landed, although the browser never says so. */
  protected async send(dispatch: (cdp: CDPSession) => Promise<unknown>): Promise<void> {
    const cdp = await this.tab.guard(this.tab.cdp());
    checkSignal(this.signal);
    try {
      await this.tab.guard(dispatch(cdp));
    } catch (error) {
      if (!isKind(error, 'dialog') && !this.tab.closed) throw error;
    }
  }
}
