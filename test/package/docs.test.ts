import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './consumer.ts';

test('every link in the docs leads to a file and a heading that exist', () => {
  const pages = ['README.md', ...readdirSync(path.join(ROOT, 'docs')).map((file) => `docs/${file}`)];
  const read = (file) => readFileSync(file, 'utf8');
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...read(path.join(ROOT, page)).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)].flatMap(
        ([link, file, anchor]) => {
          const target = file ? path.resolve(ROOT, page, '..', file) : path.join(ROOT, page);
          const works = statSync(target, { throwIfNoEntry: false }) && (!anchor || anchorsOf(target).includes(anchor));
          return works ? [] : `${page}: ${link}`;
        },
      ),
    );
  expect(broken).toEqual([]);
});
