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
