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
  ['https://a.example/find?q=', 'Smith & Sons #2', 'https://a.example/find?q=Smith%20%26%20Sons%20%232'],
  ['https://a.example/orders/', 'A/1', 'https://a.example/orders/A%2F1'],
  ['https://a.example/shop', '/orders/1?all', 'https://a.example/shop/orders/1?all'],
])('a variable after the beginning %s is encoded for its place', (start, v, url) =>
  expect(fillUrl('{{start}}{{v}}', { start, v })).toBe(url),
);

test('a variable in the address that a script opens is encoded once', async () => {
  const { site, executor } = await open({ '*': 'Found' });
  const variables = { site: site.url, name: "O'Brien & Sons #2" };
  const code = `await navigate({ url: '{{site}}/find?q={{name}}' });
    for (const page of [2]) await navigate({ url: \`/find?page=\${page}&q={{name}}\` });
    await navigate({ url: '/find?q=' + encodeURIComponent('{{name}}') });
    return '/find?q={{name}}';`;
  const { data } = await executor.execute({ command: 'script', code }, { variables });
  const asked = site.requests.flatMap(({ url = '' }) => new URL(url, site.url).searchParams.get('q') ?? []);
  expect(asked).toEqual(Array(3).fill(variables.name));
  expect(data).toBe(`/find?q=${variables.name}`);
});

test.each([
  ['https://{{v}}.shop.example/', 'other.example/#'],
  ['https://shop.example{{v}}', '@other.example'],
  ['https://shop.example/items/{{v}}/delete', '..'],
])('%s refuses %s, which would lead elsewhere', (template, v) =>
  expect(() => fillUrl(template, { v })).toThrow('cannot stand there in an address'),
);
