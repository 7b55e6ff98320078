// Keys, as models write them and as the browser names them.

/** The keys that can be held during a click. */
export const MODIFIERS = ['Control', 'Shift', 'Alt', 'Meta'] as const;

export type Modifier = (typeof MODIFIERS)[number];

const NAMED =
  'Enter Tab Escape Backspace Delete Insert Space Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight Shift Control Alt Meta';
const KEYS = new Map([
  ...NAMED.split(' ').map((key) => [key.toLowerCase(), key] as const),
  ...['Up', 'Down', 'Left', 'Right'].map((way) => [way.toLowerCase(), `Arrow${way}`] as const),
  ...Object.entries({
    ctrl: 'Control',
    cmd: 'Meta',
    command: 'Meta',
    option: 'Alt',
    esc: 'Escape',
    return: 'Enter',
    del: 'Delete',
  }),
]);

const MOVES = new Set(
  'Tab Shift+Tab Escape Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight'.split(' '),
);

/** A key or a combination by Playwright's name for it, such as `Control+a`. */
export function chordOf(key: string): string {
  const parts = key.split(/\+(?!$)/).map((part) => KEYS.get(part.toLowerCase().replace(/[\s_]/g, '')) ?? part);
  // "Control+A" means the key, not the capital.
  return parts
    .map((part) => (parts.length > 1 && part.length === 1 && !parts.includes('Shift') ? part.toLowerCase() : part))
    .join('+');
}

/** Whether all that the browser does for a key is move the focus, the caret or the view. */
export function onlyMoves(key: string): boolean {
  return MOVES.has(chordOf(key));
}

/** Whether a key only moves, selects or rubs out, so that a second press is more of the same. */
export function repeatsFreely(key: string): boolean {
  return /(^|\+)(Arrow\w+|Page\w+)$|^(Shift\+)?Tab$|^Backspace$/.test(chordOf(key));
}
