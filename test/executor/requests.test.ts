import { expect, it } from 'vitest';
import { open } from '../support/browser.ts';
import type { Route } from '../support/server.ts';

const click = (target: string) => ({ command: 'click', target });
const NAME = { command: 'type', target: 'Name', text: 'Ada King' };
const FIELD = '<label>Name <input name="n" id="n"></label>';

const answer =
  (status: number, headers = {}): Route =>
  (_, response) =>
    void response.writeHead(status, { 'content-type': 'text/html', ...headers }).end('<h1>Answer</h1>');

it('lists each write with the status that answered it, and tells of a refusal', async () => {
  const { site, perform } = await open(
    {
      '/': `${FIELD}<button onclick="fetch('/moved?key=hunter2-secret', { method: 'PUT' })">Fetch</button>
        <button onclick="const x = new XMLHttpRequest(); x.open('POST', '/ok'); x.send()">XHR</button>
        <button onclick="for (let i = 0; i < 12; i++) fetch(i < 11 ? '/ok?' + i : '/refused', { method: 'POST' })">Many</button>
        <button onclick="fetch('/ok'); fetch('/ok', { method: 'POST', body: JSON.stringify({ query: '{ me }' }) })">Read</button>
        <button onclick="fetch('/ok', { method: 'POST', body: JSON.stringify({ query: 'mutation { pay }' }) })">Mutate</button>
        <form method="post" action="/see-other"><button>Form</button><button formtarget="_blank">Tab</button></form>`,
      '/ok': answer(201),
      '/refused': answer(422),
      '/moved': answer(307, { location: '/refused' }),
      '/see-other': answer(303, { location: '/refused' }),
    },
    { secrets: { key: { value: 'hunter2-secret', origins: ['https://shop.example'] } } },
  );
  const fetched = await perform(click('Fetch'));
  expect(fetched.requests).toEqual([{ method: 'PUT', url: `${site.url}/moved?key={{key}}`, status: 422 }]);
  expect(fetched.message).toContain(`The server answered 422 to PUT ${site.url}/moved.`);

  const posted = await perform(click('XHR'));
  expect(posted).toMatchObject({ submitted: 'yes', requests: [{ method: 'POST', status: 201 }] });
  expect(posted.message).not.toContain('answered');

  const { requests = [] } = await perform(click('Many'));
  expect(requests.map(({ status }) => status)).toEqual([...Array(9).fill(201), 422]);

  const read = await perform(click('Read'));
  expect([read.submitted, read.requests]).toEqual([undefined, undefined]);
  expect((await perform(click('Mutate'))).submitted).toBe('yes');

  for (const button of ['Tab', 'Form']) {
    const result = await perform(click(button));
    expect(result.submitted).toBe('yes');
    expect(result.requests).toEqual([{ method: 'POST', url: `${site.url}/see-other`, status: 422 }]);
    expect(result.message.match(/answered 422/g)).toHaveLength(1);
    if (button === 'Tab') await perform({ command: 'close_tab' });
  }
});

it('tells a search from a form that sends with GET', async () => {
  const form = (attributes: string, field = FIELD) => `<form ${attributes}>${field}<button>Go</button></form>`;
  const clearing = (code: string) => `${FIELD}<button onclick="${code}; n.value = ''">Go</button>`;
  const elsewhere = "'//localhost:' + location.port + '/done?n=' + n.value";
  const pages = {
    '/marked': [form('action="/done" role="search"'), undefined],
    '/box': [form('action="/done" method="post"', '<label>Name <input type="search" name="n"></label>'), undefined],
    '/echoed': [form('action="/results"'), undefined],
    '/in-place': [`${FIELD}<button onclick="fetch('/done?n=' + n.value)">Go</button>`, undefined],
    '/plain': [form('action="/done"'), 'unknown'],
    '/unanswered': [form('action="/nothing"'), 'unknown'],
    '/new-tab': [form('action="/done" target="_blank"'), 'unknown'],
    '/scripted': [`${FIELD}<button onclick="location = '/done?n=' + n.value">Go</button>`, 'unknown'],
    '/in-path': [`${FIELD}<button onclick="location = '/done/' + n.value">Go</button>`, 'unknown'],
    '/in-json': [clearing("fetch('/done?data=' + JSON.stringify({ n: n.value }))"), 'unknown'],
    '/jsonp': [clearing(`document.head.appendChild(document.createElement('script')).src = ${elsewhere}`), 'unknown'],
    '/pixel': [clearing(`new Image().src = ${elsewhere}`), undefined],
    '/left-field': [
      `<label>Name <input onchange="fetch('/done', { method: 'POST' })"></label>
        ${form('role="search" onsubmit="return false"', '<input name="q">')}`,
      'yes',
    ],
    '/result': [`<search><form><input name="q"></form>${form('action="/done" method="post"')}</search>`, 'yes'],
    '/whole-page': [form('action="/done" method="post"', `${FIELD}<input type="search">`), 'yes'],
  };
  const { site, perform } = await open({
    ...Object.fromEntries(Object.entries(pages).map(([path, [html]]) => [path, html ?? ''])),
    '/results': form('action="/results"', '<input name="n" value="Ada King">'),
    '/nothing': answer(204),
    '*': 'Done',
  });
  for (const [path, [, submitted]] of Object.entries(pages)) {
    await perform({ command: 'navigate', url: site.url + path });
    await perform(NAME);
    expect((await perform(click('Go'))).submitted, path).toBe(submitted);
  }
});

it('counts what a page posts as it loads, but not what a link makes it tell another site', async () => {
  const { site, perform } = await open({
    '/': '<a href="/counted">Article</a>',
    '/counted': ({ headers }) =>
      `<a href="/confirm">Confirm</a><script>navigator.sendBeacon('http://${headers.host?.replace('127.0.0.1', 'localhost')}/visit')</script>`,
    '/confirm': `<script>fetch('/confirmed', { method: 'POST' })</script>`,
    '*': 'Done',
  });
  expect((await perform(click('Article'))).submitted).toBeUndefined();
  expect(await perform(click('Confirm'))).toMatchObject({
    submitted: 'unknown',
    requests: [{ method: 'POST', url: `${site.url}/confirmed`, status: 200 }],
  });
});
