// Trusted input, sent straight to the browser.
import type { CDPSession } from 'playwright-core';
import type { Tab } from '../browser/tab.ts';
import type { Point } from '../core/action.ts';
import { checkSignal, ignore, pause } from '../core/deadline.ts';
import { isKind } from '../core/errors.ts';

export type Button = 'left' | 'right' | 'middle';

const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const DRAGOVER_INTERVAL_MS = 50;
const [CONTROL, META, SHIFT] = [2, 4, 8];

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

  /** A move on its own waits for the next frame; with a press right behind it, it does not. */
  click(point: Point, button: Button = 'left', count = 1): Promise<void> {
    this.landed = true;
    const presses = Array.from({ length: count }, (_, index) => [
      { type: 'mousePressed' as const, button, buttons: BUTTON_BITS[button], clickCount: index + 1 },
      { type: 'mouseReleased' as const, button, buttons: 0, clickCount: index + 1 },
    ]);
    const events = [{ type: 'mouseMoved' as const }, ...presses.flat()];
    return this.send((cdp) =>
      Promise.all(events.map((event) => cdp.send('Input.dispatchMouseEvent', { ...event, ...point }))),
    );
  }

  /** Playwright's mouse is used here because it also plays the browser's part in native drag and drop. */
  async drag(from: Point, destination: () => Promise<Point>): Promise<void> {
    const { mouse } = this.tab.page;
    await this.send(() => mouse.move(from.x, from.y));
    this.landed = true;
    await this.send(() => mouse.down());
    try {
      // Pages start a drag only after some movement, and choose the place only on later moves.
      await this.send(() => mouse.move(from.x + 4, from.y + 4, { steps: 2 }));
      const to = await destination();
      await this.carry(to);
      // A browser repeats `dragover` while the pointer rests, and sortable lists ignore those that follow a swap.
      for (const offset of [1, 0]) {
        await pause(DRAGOVER_INTERVAL_MS, this.signal);
        await this.send(() => mouse.move(to.x + offset, to.y));
      }
    } finally {
      await this.tab.guard(mouse.up()).catch(ignore);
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
    this.landed = true;
    return this.send((cdp) => cdp.send('Input.insertText', { text }));
  }

  selectAll(mac: boolean): Promise<void> {
    return this.#stroke({ ...keyFor('a'), modifiers: mac ? META : CONTROL }, { commands: ['selectAll'] });
  }

  /** A key or a chord, by Playwright's names. */
  press(key: string): Promise<void> {
    this.landed = true;
    return this.send(() => this.tab.page.keyboard.press(key));
  }

  /** The long part of a drag. */
  protected carry(to: Point): Promise<void> {
    return this.send(() => this.tab.page.mouse.move(to.x, to.y, { steps: 8 }));
  }

  /** Decides when a key that has just gone down comes up. */
  protected hold(release: () => Promise<unknown>): Promise<unknown> {
    return release();
  }

  #stroke(key: Key, effect: { text: string } | { commands: string[] }): Promise<void> {
    this.landed = true;
    const down = { type: 'text' in effect ? ('keyDown' as const) : ('rawKeyDown' as const), ...key, ...effect };
    return this.send((cdp) =>
      Promise.all([
        cdp.send('Input.dispatchKeyEvent', down),
        this.hold(() => cdp.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key })),
      ]),
    );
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
