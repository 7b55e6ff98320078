// The functions that an exported test may need. Each is written at the end of the file only if it is used.

export const SUPPORT = {
  shown: {
    types: ['FrameLocator', 'Locator', 'Page'],
    code: String.raw`/** Visible text with these words, however it is spaced. A lone * stands for a count, a time or a reference. */
function shown(scope: Page | FrameLocator, text: string): Locator {
  const escaped = (word: string) =>
    word.replace(/[!-/:-@[-^\x60{-~]/g, (mark) => '\\x' + mark.charCodeAt(0).toString(16));
  const words = text.split(' ').map((word) => (word === '*' ? '\\S+' : escaped(word)));
  const pattern = new RegExp(words.join('\\s*') + (/\d$/.test(text) ? '(?![.,]?\\d)' : ''), 'i');
  return scope.getByText(pattern).or(scope.getByAltText(pattern)).filter({ visible: true }).first();
}`,
  },
  named: {
    types: [],
    code: String.raw`/** Exactly this name, but for an icon or a mark such as * that a style sheet adds to it. */
function named(name: string): RegExp {
  const escaped = name.replace(/[!-/:-@[-^\x60{-~]/g, (mark) => '\\x' + mark.charCodeAt(0).toString(16));
  const marks = '[\\s*:\\u2190-\\u21ff\\u25a0-\\u25ff\\ue000-\\uf8ff]*';
  return new RegExp('^' + (/[\p{L}\p{N}]/u.test(name) ? marks + escaped + marks : escaped) + '$');
}`,
  },
  near: {
    types: ['FrameLocator', 'Locator', 'Page'],
    code: `/** The control that shares the smallest box with all these texts, and with none of the others. */
function near(scope: Page | FrameLocator, control: Locator, texts: string[], others: string[] = []): Locator {
  let boxes = scope.locator('*').filter({ has: control });
  for (const hasText of texts) boxes = boxes.filter({ hasText });
  for (const hasNotText of others) boxes = boxes.filter({ hasNotText });
  return boxes.filter({ hasNot: boxes }).locator(control);
}`,
  },
  frameNamed: {
    types: ['FrameLocator', 'Page'],
    code: `/** The frame with this label, title or name, or whose page has this title. */
async function frameNamed(scope: Page | FrameLocator, name: string): Promise<FrameLocator> {
  let found: FrameLocator | undefined;
  await expect(async () => {
    for (const frame of await scope.locator('iframe, frame').filter({ visible: true }).all()) {
      const own = await frame.evaluate((each) => each.ariaLabel || each.title || each.getAttribute('name'));
      const inner = frame.contentFrame();
      if ((own || (await inner.locator('html').evaluate(() => document.title))) === name) found ??= inner;
    }
    expect(found, 'a frame called ' + name).toBeDefined();
  }).toPass({ timeout: 10_000 });
  return found as FrameLocator;
}`,
  },
  answerTo: {
    types: ['Response'],
    code: `function answerTo(method: string, address: RegExp): (response: Response) => boolean {
  return (response) => response.request().method() === method && address.test(response.url());
}`,
  },
  focusEditor: {
    types: ['Locator'],
    code: `/** An editor's own field is out of sight and cannot be clicked, and the lines that it draws cannot be focused. */
async function focusEditor(editor: Locator): Promise<void> {
  await editor.focus();
  if (!(await editor.evaluate((element) => element.matches(':focus-within')))) await editor.click();
}`,
  },
  paste: {
    types: ['Page'],
    code: `/** A code editor indents lines and closes brackets as text is typed. Only a paste is left as it is. */
async function paste(page: Page, text: string, scope: Pick<Page, 'locator'> = page): Promise<void> {
  const isTaken = await scope.locator(':focus').last().evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    return !field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, text);
  if (!isTaken) await page.keyboard.insertText(text);
}`,
  },
  redrawn: {
    types: ['Page'],
    code: `async function redrawn(page: Page): Promise<void> {
  for (let frame = 0; frame < 4; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
}`,
  },
  inView: {
    types: ['Locator'],
    needs: ['redrawn'],
    code: `/** A list that reuses its rows redraws after it has moved, and until then a row is not what it says. */
async function inView(locator: Locator): Promise<Locator> {
  await locator.scrollIntoViewIfNeeded();
  await redrawn(locator.page());
  return locator;
}`,
  },
  option: {
    types: ['FrameLocator', 'Locator', 'Page'],
    code: `/** A list that opens is drawn after whatever else has these words. */
function option(scope: Page | FrameLocator, label: string): Locator {
  return scope.getByText(label, { exact: true }).filter({ visible: true }).last();
}`,
  },
  wheelTo: {
    types: ['Locator'],
    needs: ['redrawn'],
    code: `/** A list or an editor may draw only what is in view. Turns the wheel over the box around \`inside\` until it has \`wanted\`. */
async function wheelTo(wanted: Locator, inside: Locator): Promise<void> {
  const box = await inside.evaluateHandle((element) => {
    const clips = (each: Element) => getComputedStyle(each).overflowY !== 'visible' && each.clientHeight > 50;
    let at: Element = element;
    while (at.parentElement && !clips(at)) at = at.parentElement;
    return at;
  });
  const view = () => box.evaluate((element) => element.scrollTop + ' ' + element.textContent);
  const step = await box.evaluate((element) => Math.min(element.clientHeight, innerHeight) / 2);
  for (const way of [1, -1]) {
    for (let idle = 0; idle < 3 && !(await wanted.count()); ) {
      const before = await view();
      await box.hover();
      await inside.page().mouse.wheel(0, way * step);
      await redrawn(inside.page());
      idle = (await view()) === before ? idle + 1 : 0;
    }
  }
}`,
  },
  slide: {
    types: ['Locator'],
    needs: ['redrawn'],
    code: `/** Sets a slider with the keys or, if it ignores those, by moving its thumb until it has the value. */
async function slide(slider: Locator, value: string): Promise<void> {
  if (await slider.evaluate((element) => element instanceof HTMLInputElement)) return slider.fill(value);
  const page = slider.page();
  const gap = async () => Number(value) - Number(await slider.getAttribute('aria-valuenow'));
  const keys = [['PageUp', 'PageDown'], ['ArrowRight', 'ArrowLeft'], ['ArrowUp', 'ArrowDown']] as const;
  await slider.focus();
  // If it takes no focus, keys would go to the field before it.
  for (const [up, down] of (await slider.evaluate((element) => element.matches(':focus'))) ? keys : [])
    for (let last = Infinity, left = await gap(); left && Math.abs(left) < last; last = Math.abs(left), left = await gap())
      await slider.press(left > 0 ? up : down);
  if (!(await gap())) return;

  await slider.hover();
  const { x = 0, y = 0, width = 0, height = 0 } = (await slider.boundingBox()) ?? {};
  const size = await page.evaluate(() => ({ x: innerWidth, y: innerHeight }));
  await page.mouse.down();
  for (const axis of ['x', 'y'] as const) {
    const sideAt = async (place: number) => {
      const to = { x: x + width / 2, y: y + height / 2, [axis]: place };
      await page.mouse.move(to.x, to.y, { steps: 2 });
      await redrawn(page);
      return Math.sign(await gap());
    };
    let [near, far] = [0, size[axis] - 1];
    const first = await sideAt(near);
    if (!first || (await sideAt(far)) !== first)
      while (far - near > 0.1 && (await gap())) {
        const middle = (near + far) / 2;
        if ((await sideAt(middle)) === first) near = middle;
        else far = middle;
      }
    if (!(await gap())) break;
  }
  await page.mouse.up();
  await expect.poll(gap, 'how far the slider is from ' + value).toBe(0);
}`,
  },
  answerDialogs: {
    types: ['Dialog', 'Page'],
    code: `/** Answers the next dialogs in turn: false dismisses one, and text fills in a prompt. Gives their messages. */
function answerDialogs(page: Page, answers: Array<boolean | string>): string[] {
  const messages: string[] = [];
  page.on('dialog', async function respond(dialog: Dialog) {
    const answer = answers[messages.push(dialog.message()) - 1];
    if (messages.length === answers.length) page.off('dialog', respond);
    await (answer === false ? dialog.dismiss() : dialog.accept(answer === true ? dialog.defaultValue() : answer));
  });
  return messages;
}`,
  },
  uploadPath: {
    types: [],
    code: `/** Set UPLOAD_DIR to the folder that holds the files. */
function uploadPath(name: string): string {
  return (process.env.UPLOAD_DIR ?? '.') + '/' + name;
}`,
  },
  missing: {
    types: [],
    code: `function missing(variable: string): never {
  throw new Error('Set the environment variable ' + variable + ' to run this test.');
}`,
  },
  notExported: {
    types: [],
    code: `/** Fails the test. Write this step yourself, or delete the call. */
function notExported(what: string): void {
  throw new Error('Not exported: ' + what);
}`,
  },
} as const;

export type SupportName = keyof typeof SUPPORT;
