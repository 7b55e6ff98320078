import { expect, test } from 'vitest';
import { fillUrl } from '../../src/core/placeholders.ts';
import { open } from '../support/browser.ts';

test('a variable arrives at the server as one value, in the path and in the query', async () => {
  const { site, executor } = await open({ '*': 'Found' });
  const variables = { site: site.url, name: 'Smith & Sons #2 / 50% ?' };
  await executor.execute({ command: 'navigate', url: '{{site}}/find/{{name}}?q={{name}}&page=1' }, { variables });
  const { pathname, searchParams } = new URL(site.requests.at(-1)?.url ?? '', site.url);
  expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'find', variables.name]);
  expect(Object.fromEntries(searchParams)).toEqual({ q: variables.name, page: '1' });
});

test.each([
  ['{{v}}', 'https://a.example/x?y=1&z=2#top', 'https://a.example/x?y=1&z=2#top'],
  ['https://{{v}}.example/', 'shop', 'https://shop.example/'],
  ['http://localhost:{{v}}/', 3000, 'http://localhost:3000/'],
  ['https://a.example{{v}}', '/orders/1?all', 'https://a.example/orders/1?all'],
  ['https://a.example/?next={{v}}', 'https://b.example/', 'https://a.example/?next=https%3A%2F%2Fb.example%2F'],
  ['/items/{{v}}', '../admin', '/items/..%2Fadmin'],
])('%s with %s', (template, v, url) => expect(fillUrl(template, { v })).toBe(url));

test.each([
  ['https://{{v}}.shop.example/', 'other.example/#'],
  ['https://shop.example{{v}}', '@other.example'],
  ['https://shop.example/items/{{v}}/delete', '..'],
])('%s refuses %s, which would lead elsewhere', (template, v) =>
  expect(() => fillUrl(template, { v })).toThrow('cannot stand there in an address'),
);
