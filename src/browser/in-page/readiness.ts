// Whether a document has finished arriving.
import { selectWatching } from './selector-cache.ts';
import { isDrawn, overlaps } from './visibility.ts';

const DECLARED = ['[aria-busy=true]', '[role=progressbar]', 'progress'];
const INDETERMINATE = '[aria-busy=true],:not([aria-valuenow],[value])';
const LABELLED =
  'a,button:enabled,label,summary,h1,h2,h3,[tabindex="0"],[role^=menu],[role=combobox],[contenteditable]';
/** A few words that trail off, in any language: "Wird geladen…", "読み込み中…". */
const TRAILING_OFF = /^[\p{L}\p{M},'’]{1,20}( [\p{L}\p{M},'’]{1,20}){0,3} ?(…+|\.{3})$/u;
const BUSY_WORDS =
  /^(loading|please wait|one moment)\b[\p{L} ]{0,24}(…|\.{3})$|^(loading|please wait|one moment)\W*$/iu;
/** Text with none of this holds neither kind of notice. */
const HINT = /…|\.{3}|loading|please wait|one moment/i;
const LONGEST_NOTICE = 120;
const LARGEST_SPINNER_PX = 120;
const FEWEST_PLACEHOLDERS = 3;
/** Past this many changes the whole document is read again, and a page that nobody looks at is no longer watched. */
const MOST_CHANGES = 200;

const found = new Set<Text>();
const watcher = new MutationObserver(noteChanges);
let isWatching = false;
let unread: Node[] = [];

/** How many signs the page shows of waiting for something: busy regions, spinners, "Loading…", nothing at all. */
export function busySigns(): number {
  const declared = DECLARED.flatMap(selectWatching).filter((element) => element.matches(INDETERMINATE));
  const signs = [...declared, ...animatedSigns(), ...writtenSigns()];
  return signs.filter(isDrawn).length + Number(isBlank());
}

/** Something small that turns without end, or a run of empty boxes that shimmer in the place of rows. */
function animatedSigns(): Element[] {
  const endless = document.getAnimations().flatMap(({ effect, playState }) => {
    if (!(effect instanceof KeyframeEffect) || playState !== 'running') return [];
    const { target } = effect;
    if (!target || effect.getTiming().iterations !== Number.POSITIVE_INFINITY) return [];
    const turns = effect.getKeyframes().some(({ transform, rotate }) => rotate || /rotate/.test(String(transform)));
    return { target, turns, width: target.getBoundingClientRect().width };
  });
  const spinners = endless.filter(({ turns, width }) => turns && width <= LARGEST_SPINNER_PX);
  const boxes = endless.filter(
    ({ target, width }) =>
      width > LARGEST_SPINNER_PX && target.matches(':not(img,svg *)') && !target.textContent?.trim(),
  );
  return [...spinners, ...(boxes.length >= FEWEST_PLACEHOLDERS ? boxes : [])].map(({ target }) => target);
}

function writtenSigns(): Element[] {
  return busyTexts().flatMap(({ data, parentElement: element }) => {
    const text = data.trim();
    if (element?.textContent?.trim() !== text) return [];
    return BUSY_WORDS.test(text) || standsAlone(element, text) ? element : [];
  });
}

/** Reading all of a large document's text at every action would be slow, so only what has changed is read again. */
function busyTexts(): Text[] {
  noteChanges(watcher.takeRecords());
  if (!isWatching) watcher.observe(document, { subtree: true, childList: true, characterData: true });
  for (const root of isWatching ? unread : [document.documentElement]) {
    if (!HINT.test(root?.textContent ?? '')) continue;
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node: Node | null = root; node; node = walker.nextNode())
      if (node instanceof Text && saysBusy(node)) found.add(node);
  }
  [isWatching, unread] = [true, []];
  for (const node of found) if (!node.isConnected || !saysBusy(node)) found.delete(node);
  return [...found];
}

function noteChanges(records: MutationRecord[]): void {
  unread = unread.concat(
    records.flatMap(({ type, target, addedNodes }) => (type === 'childList' ? [...addedNodes] : target)),
  );
  if (unread.length <= MOST_CHANGES) return;
  watcher.disconnect();
  [isWatching, unread] = [false, []];
}

function saysBusy({ data }: Text): boolean {
  return data.length <= LONGEST_NOTICE && (BUSY_WORDS.test(data.trim()) || TRAILING_OFF.test(data.trim()));
}

/** "Save as…" is on a control, and a title that is cut short is one of several rows. */
function standsAlone(element: Element, text: string): boolean {
  if (element.closest(LABELLED) || isPlaceholder(element)) return false;
  const row = element.closest('tr,li,article,[role=row]');
  return !row || (row.textContent?.trim() === text && !row.nextElementSibling);
}

/** A searchable list draws its "Choose one…" in the place of the field beside it. */
function isPlaceholder(element: Element): boolean {
  const fields = element.parentElement?.querySelectorAll(':scope > input') ?? [];
  return [...fields].some((field) => overlaps(field.getBoundingClientRect(), element.getBoundingClientRect()));
}

function isBlank(): boolean {
  const { body, scripts } = document;
  return (
    scripts.length > 0 && body?.localName === 'body' && !body.getBoundingClientRect().height && !body.innerText.trim()
  );
}

/** Resolves once the document has been parsed. */
export function parsed(): Promise<void> {
  return new Promise((resolve) => {
    if (document.readyState !== 'loading') resolve();
    else document.addEventListener('readystatechange', () => resolve(), { once: true });
  });
}
