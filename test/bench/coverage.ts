// What is lost: how much of what Playwright's snapshot holds, and a person can see, is in ours too.
const CONTROL =
  /^\s*- '?(button|link|checkbox|radio|switch|textbox|searchbox|combobox|spinbutton|slider|tab|menuitem)\b(?: "(.*?)")?[^"\n]*?\[ref=(\w+)\]/gm;
const TEXT = /^\s*- (?:text|(?!\/)[a-z]+(?: \[[^\]]*\])*): (.+)$/gm;

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function tally(items) {
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return (item) => counts.get(item) > 0 && counts.set(item, counts.get(item) - 1);
}

/** Playwright also lists controls that are transparent, clipped away or off the page. */
function isSeen(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  if (right + scrollX <= 0 || right - left <= 1 || !element.checkVisibility({ opacityProperty: true })) return false;
  for (let at = element.parentElement; at; at = at.parentElement) {
    const box = at.getBoundingClientRect();
    const outside = box.right <= left || box.left >= right || box.bottom <= top || box.top >= bottom;
    if (outside && getComputedStyle(at).overflowX === 'hidden') return false;
  }
  return true;
}

export async function coverage(page, theirs, ours, elements) {
  const key = (role, name) => `${role} ${wordsOf(name).join(' ')}`;
  const takeNamed = tally(elements.map(({ role, name }) => key(role, name)));
  const takeRole = tally(elements.map(({ role }) => role));
  const controls = [...theirs.matchAll(CONTROL)].map(([, role, name = '', ref]) => ({
    role,
    name: name.replace(/\\(.)/g, '$1'),
    ref,
  }));
  const unmatched = controls.filter(({ role, name }) => !(takeNamed(key(role, name)) && takeRole(role)));

  const lost = [];
  const unseen = [];
  for (const control of unmatched) {
    if (!(await page.locator(`aria-ref=${control.ref}`).evaluate(isSeen))) unseen.push(control.name);
    // A control that Playwright leaves unnamed is named here from its icon or its caption.
    else if (wordsOf(control.name).length || !takeRole(control.role)) lost.push(control);
  }

  const known = new Set(wordsOf(`${ours.replaceAll('\\n', ' ')} ${unseen.join(' ')}`));
  const flat = wordsOf(ours).join('');
  const words = [
    ...new Set(
      [...theirs.replace(/Sample \S+/, '').matchAll(TEXT)].flatMap(([, text]) =>
        wordsOf(text.replace(/\\[nx]\w?\w?/g, ' ')),
      ),
    ),
  ];
  const lostWords = words.filter((word) => !known.has(word) && !flat.includes(word));
  return { controls: controls.length - unseen.length, lost, words: words.length, lostWords };
}
