import { type AgentOptions, successRates } from 'tabwright';
import { expect, test } from 'vitest';
import { type Route, serve } from '../support/server.ts';
import { FINISH, script, scriptedAgent } from './agent.ts';

const NAMES = ['logIn', 'search', 'fillForm', 'readTable', 'paginate'];

/** Runs one script as the model's, and says which built-in templates the model was offered. */
async function runScript(routes: Record<string, Route>, code: string, options?: (url: string) => AgentOptions) {
  const { url, requests } = await serve(routes);
  const { agent, model, store } = await scriptedAgent([script(code), FINISH], options?.(url));
  const run = await agent.run('Do it', { url, strategy: 'script' });
  const prompt = model.requests[0]?.text ?? '';
  const offered = NAMES.filter((name) => prompt.includes(`\n${name}(`));
  const posted = requests.filter(({ method }) => method === 'POST').map(({ body }) => body);
  return { result: run.steps[0]?.results[0], prompt, offered, posted, rates: (await successRates(store)).templates };
}

const form = (action: string, fields: string) =>
  `<form method=post action=${action}>${fields}<button>Sign in</button></form>`;
const EMAIL = '<label>Email <input name=u></label>';
const PASSWORD = '<label>Password <input type=password name=p></label>';

test('logIn signs in with a secret, past a search box', async () => {
  const { result, offered, posted, rates } = await runScript(
    { '/': `<input aria-label=Product>${form('/in', EMAIL + PASSWORD)}`, '/in': 'Welcome' },
    `await logIn({ username: 'ann', password: '{{password}}' })`,
    (url) => ({ secrets: { password: { value: 'tulip-4471', origins: [url] } } }),
  );
  expect(posted, result?.message).toEqual(['u=ann&p=tulip-4471']);
  expect(offered).toEqual(['logIn', 'fillForm']);
  expect(rates).toEqual([{ name: 'logIn', tries: 1, successes: 1, rate: 1 }]);
});

test('logIn follows a form of two pages, and fails when it is refused', async () => {
  const { result, posted, rates } = await runScript(
    { '/': form('/in', EMAIL), '/in': form('/in', PASSWORD) },
    `await logIn({ username: 'ann', password: 'wrong' })`,
  );
  expect(posted).toEqual(['u=ann', 'p=wrong']);
  expect(result).toMatchObject({ ok: false, message: expect.stringContaining('not accepted') });
  expect(rates).toEqual([{ name: 'logIn', tries: 1, successes: 0, rate: 0 }]);
});

test('search returns the results', async () => {
  const { result, offered } = await runScript(
    {
      '/': '<form action=/found><input type=search name=q></form>',
      '/found': ({ url }) => `<p>Found ${url?.split('=')[1]}`,
    },
    `const text = await search({ query: 'ash' }); return text`,
  );
  expect(result?.data, result?.message).toBe('Found ash');
  expect(offered).toEqual(['search']);
});

test('fillForm sets each kind of field', async () => {
  const fields = `<label>Name <input name=n></label><label>Last name <input name=l></label>
    <label>Age <input type=number name=a></label><label>Size <select name=s><option>S<option>M</select></label>
    <fieldset><legend>Gift</legend><label><input type=radio name=g value=y>Yes</label><label><input type=radio name=g value=n>No</label></fieldset>
    <label><input type=checkbox name=t>Terms</label>`;
  const { result, posted } = await runScript(
    { '/': form('/in', fields), '/in': 'Thanks' },
    `await fillForm({ fields: { Name: 'Ann', Age: 31, Size: 'M', Gift: 'No', Terms: true }, submit: 'Sign in' })`,
  );
  expect(posted, result?.message).toEqual(['n=Ann&l=&a=31&s=M&g=n&t=on']);
});

test('paginate and readTable gather a list, and say when it is partial', async () => {
  const list: Route = ({ url }) => {
    const page = Number(url?.split('=')[1] ?? 1);
    return `<table><tr><td>Layout</table><table><thead><tr><th>Item<th>Price<tbody><tr><td>a${page}<td>1<tr><td>b${page}<td>2</table>
      ${page < 3 ? `<a href="/?page=${page + 1}">Weiter</a>` : ''}`;
  };
  const { result, offered } = await runScript(
    { '/': list },
    `const read = async () => (await readTable()).map((row) => row.Item);
    return [await paginate({ read, maxPages: 2 }), await paginate({ read })]`,
  );
  expect(result?.data, result?.message).toEqual([
    { items: ['a1', 'b1', 'a2', 'b2'], complete: false, reason: 'Weiter leads to more.' },
    { items: ['a2', 'b2', 'a3', 'b3'], complete: true },
  ]);
  expect(offered).toEqual(['readTable', 'paginate']);
});

test('paginate doubts a button that it does not know, and follows it when told to', async () => {
  const more = `list.insertAdjacentHTML('beforeend', '<li>Posten ' + (list.children.length + 1)); if (list.children[2]) this.remove()`;
  const { result } = await runScript(
    { '/': `<ul id=list><li>Posten 1</ul><button onclick="${more}">Mehr</button>` },
    `const read = async () => (await text()).match(/Posten \\d/g);
    return [await paginate({ read }), await paginate({ read, next: 'Mehr' })]`,
  );
  expect(result?.data, result?.message).toEqual([
    { items: ['Posten 1'], complete: false, reason: expect.stringContaining('"Mehr"') },
    { items: ['Posten 1', 'Posten 2', 'Posten 3'], complete: true },
  ]);
});

test('logIn and search go by markup where the labels are in another language', async () => {
  const fields =
    '<input aria-label=Kennung name=u autocomplete=username><input aria-label=Mandant name=m><input aria-label=Kennwort type=password name=p>';
  const { result, posted, offered } = await runScript(
    {
      '/': form('/in', fields),
      '/in': '<input aria-label=Ort><form role=search action=/found><input aria-label=Suche name=s></form>',
      '/found': ({ url }) => `<p>${url}`,
    },
    `await logIn({ username: 'ann', password: 'x' }); return search({ query: 'ash' })`,
  );
  expect([posted, result?.data], result?.message).toEqual([['u=ann&m=&p=x'], '/found?s=ash']);
  expect(offered).toContain('logIn');
});

test('a template can be passed to another as a value', async () => {
  const { result } = await runScript(
    { '/': '<table><tr><th>Item<tr><td>a</table>' },
    'return paginate({ read: readTable })',
  );
  expect(result?.data, result?.message).toEqual({ items: [{ Item: 'a' }], complete: true });
});

test('your own templates are offered where they fit, and are not blamed for the rest of a script', async () => {
  const templates = [
    {
      name: 'shout',
      description: 'shout() gives the page in capitals',
      code: 'async () => (await text()).toUpperCase()',
    },
    { name: 'never', description: 'never() suits no page', code: '() => 0', fits: () => false },
  ];
  const { result, prompt, rates } = await runScript({ '/': '<p>hello' }, 'throw new Error(await shout())', () => ({
    templates,
  }));
  expect(result?.message).toMatch(/line 1 .*HELLO/);
  expect(prompt).toContain('shout() gives');
  expect(prompt).not.toContain('never() suits');
  expect(rates).toEqual([]);
});
