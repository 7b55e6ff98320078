import { expect, test } from 'vitest';
import { open } from '../support/browser.ts';

test('a form that the browser refuses to send is reported, with the field and the reason', async () => {
  const { perform, site } = await open({
    '/': '<form method="post" action="/join"><label>Email <input type="email" required></label><button>Join</button></form>',
    '/join': 'Welcome',
  });
  expect((await perform({ command: 'click', target: 'Join' })).message).toMatch(
    /The form was not sent, because the field "Email" is invalid: "Please fill/,
  );
  const enter = async (text) => (await perform({ command: 'type', target: 'Email', text, submit: true })).message;
  expect(await enter('reader')).toMatch(/not sent.*'@'/);
  expect(await enter('reader@example.test')).not.toContain('not sent');
  expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

test('a form that takes its text and empties itself is not said to be refused', async () => {
  const { perform } = await open(`<form onsubmit="item.value = ''; item.focus(); this.checkValidity(); return false">
    <input id="item" aria-label="Item" required value="Milk"><button>Add</button></form>`);
  expect((await perform({ command: 'click', target: 'Add' })).message).not.toContain('not sent');
});
