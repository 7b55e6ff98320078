// The two forms of a `CheckedLocator`: the Playwright locator that is tried on the page, and its code. They must agree.
import type { FrameLocator, Locator, Page } from 'playwright-core';
import type { CheckedLocator, Finder } from '../core/locator.ts';
import { literal, object } from './code.ts';
import type { TestFile } from './test-file.ts';

type Scope = Page | FrameLocator;

const METHODS = {
  label: 'getByLabel',
  placeholder: 'getByPlaceholder',
  title: 'getByTitle',
  text: 'getByText',
} as const;

export function liveLocator(page: Page, { frames = [], box, finder, visible, nth }: CheckedLocator): Locator {
  const scope = frames.reduce<Scope>((outer, css) => outer.locator(css).contentFrame(), page);
  const holder = box?.texts.reduce(
    (boxes, text) => boxes.filter(box.exact ? { has: scope.getByText(text, { exact: true }) } : { hasText: text }),
    scope.locator(box.css),
  );
  const all = find(holder ?? scope, finder);
  const shown = visible ? all.filter({ visible }) : all;
  return nth === undefined ? shown : shown.nth(nth);
}

function find(scope: Scope | Locator, finder: Finder): Locator {
  if (finder.by === 'css') return scope.locator(finder.css, { hasText: finder.hasText });
  if (finder.by !== 'role') return scope[METHODS[finder.by]](finder.text, { exact: true });
  // A role that Playwright does not know finds nothing.
  return scope.getByRole(finder.role as Parameters<Page['getByRole']>[0], { name: finder.name, exact: finder.exact });
}

/** `tab` is what the test calls the page. */
export function locatorCode(
  tab: string,
  { frames = [], box, finder, visible, nth }: CheckedLocator,
  file: TestFile,
): string {
  const scope = frames.reduce((outer, css) => `${outer}.locator(${file.text(css)}).contentFrame()`, tab);
  const holder = box?.texts.reduce(
    (boxes, text) =>
      `${boxes}.filter({ ${box.exact ? `has: ${scope}.getByText(${file.text(text)}, { exact: true })` : `hasText: ${file.text(text)}`} })`,
    `${scope}.locator(${file.text(box.css)})`,
  );
  const calls = [
    findCode(finder, file),
    visible && 'filter({ visible: true })',
    nth !== undefined && `nth(${Number(nth)})`,
  ];
  return [holder ?? scope, ...calls.filter(Boolean)].join('.');
}

function findCode(finder: Finder, file: TestFile): string {
  const call = (method: string, ...args: string[]): string => `${method}(${args.filter(Boolean).join(', ')})`;
  if (finder.by === 'css')
    return call('locator', file.text(finder.css), object({ hasText: finder.hasText && file.text(finder.hasText) }));
  if (finder.by !== 'role') return call(METHODS[finder.by], file.text(finder.text), '{ exact: true }');
  const options = object({ name: finder.name && file.text(finder.name), exact: finder.exact ? true : undefined });
  return call('getByRole', literal(finder.role), options);
}
