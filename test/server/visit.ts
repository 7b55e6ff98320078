import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { BrowserContextOptions } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { newPage } from '../support/browser.ts';

export const PHONE = { width: 390, height: 800 };

/** The service's page, which must raise no error and break no rule of its content security policy. */
export async function visit(url: string, options: BrowserContextOptions = {}) {
  const page = await newPage({ viewport: { width: 1280, height: 860 }, ...options });
  const problems: string[] = [];
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('console', (line) => line.text().includes('Content Security Policy') && problems.push(line.text()));
  page.on('dialog', (dialog) => dialog.accept());
  onTestFinished(() => expect(problems).toEqual([]));
  await page.goto(url);

  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const follow = (name: string) => page.getByRole('link', { name, exact: true }).first().click();
  const shows = (region: string, text: string | RegExp) =>
    page.getByLabel(region, { exact: true }).getByText(text).first().waitFor();
  /** What the file holds that a button saves. */
  const saved = async (button: string) => {
    const [download] = await Promise.all([page.waitForEvent('download'), press(button)]);
    return readFile(await download.path(), 'utf8');
  };
  /** Set TABWRIGHT_SCREENSHOTS to a folder to see what the tests see. */
  const picture = async (name: string) => {
    const dir = process.env.TABWRIGHT_SCREENSHOTS;
    if (dir) await page.screenshot({ path: path.join(dir, `${name}.png`), fullPage: true });
  };
  return { page, press, follow, shows, saved, picture };
}
