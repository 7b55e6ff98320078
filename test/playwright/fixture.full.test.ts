import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../support/server.ts';
import { anthropicRoute, doing, finish, wantsScript } from './model.ts';
import { copyProject, failuresIn, type ReportedStep } from './project.ts';

/** The application, under `prefix`. A `price` other than 18 is the release in which other things have changed too. */
async function shop(prefix: string, price: number) {
  const isLater = price !== 18;
  const prices = `<table><tr><th>Tree<th>Price<tr><td>Ash<td>12<tr><td>Birch<td>${price}</table>`;
  const pages = {
    login: `<form method=post action=home><label>Password <input type=password name=p></label><button>Sign in</button></form>`,
    home: '<h1>Welcome</h1>',
    wizard: `<div id=step><h1>One</h1><button onclick="step.innerHTML = two.innerHTML">Next</button></div>
      <template id=two><h1>Two</h1><button onclick="step.innerHTML = 'Finished'">Complete</button></template>`,
    prices: `${prices}<p>Total: ${12 + price}`,
    growing: `${prices}${isLater ? '<a rel=next href="?page=2">Next</a>' : ''}`,
    parts: `${isLater ? '<table><tr><th>Tree<th>Price<tr><td>Fir<td>99</table>' : ''}<div data-testid=ours>${prices}</div>`,
    late: `<p id=box>One moment</p><script>setTimeout(() => box.outerHTML = '${prices}', 2500)</script>`,
    draft: `<h1>Draft</h1><button onclick="this.outerHTML = 'Kept'">${isLater ? 'Publish' : 'Save'}</button>`,
  };
  const site = await serve({
    [`${prefix}prices.csv`]: (_, response) => {
      response.writeHead(200, { 'content-disposition': 'attachment; filename=prices.csv' }).end('Tree,Price\nRowan,25');
    },
    '*': ({ url, method }) => {
      const [name, id] = url.slice(prefix.length).split('/');
      const order = `<h1>Order ${id}</h1>${method === 'POST' ? '<p>Approved' : '<form method=post><button>Approve</button></form>'}`;
      return `<!doctype html>${name === 'orders' ? order : pages[name]}`;
    },
  });
  return { ...site, env: { BASE_URL: site.url + prefix, PRICE: String(price) } };
}

function scriptFor(asked: string): object {
  const isSecondTry = asked.includes('That will not do');
  if (asked.includes('friendly')) return { judgement: 'Friendliness is a matter of taste.' };
  if (asked.includes('There is a draft')) return { code: 'return page.text.length > 0', from: 'Draft', to: 'Nothing' };
  if (asked.includes('is approved'))
    return { code: 'return /Approved/.test(page.text)', from: 'Approved', to: 'Refused' };
  if (asked.includes('The total is 30')) return { code: 'return /Total: 30$/m.test(page.text)', from: '30', to: '31' };
  if (asked.includes('two rows'))
    return { code: "return page.tables[0].rows[1].Tree === 'Birch'", from: 'Birch', to: '' };
  if (asked.includes('The wizard says'))
    return {
      code: `return page.text === ${isSecondTry ? 'variables.word' : "'Finished'"}`,
      from: 'Finished',
      to: 'One',
    };
  const code = isSecondTry ? 'return page.tables[0].rows.map((row) => Number(row.Price))' : 'return [12, 18]';
  return { code, from: '18', to: '19' };
}

function replyTo(asked: string, system: string): object {
  if (wantsScript(system)) return scriptFor(asked);
  if (asked.includes('the prices')) return { data: asked.includes('Rowan') ? [25] : [12, 18], _next: null };
  if (asked.includes('two rows')) return finish(asked.includes('Birch') ? 'succeeded' : 'failed');
  if (asked.includes('Check this claim') || /Clicked|Typed/.test(asked)) return finish();
  if (asked.includes('"Password"'))
    return doing({ command: 'type', target: 'Password', text: '{{password}}', submit: true });
  return doing({
    command: 'click',
    target: /\[(e\d+) (?:new )?button/.exec(asked.slice(asked.lastIndexOf('<page>')))?.[1],
  });
}

const titlesIn = (steps: ReportedStep[]): string[] => steps.flatMap((step) => [step.title, ...titlesIn(step.steps)]);

test('a suite is recorded once, replays in CI at another address with no model, and is recorded again', async () => {
  const project = copyProject(path.join(import.meta.dirname, 'suite'));
  onTestFinished(project.remove);
  const folder = path.join(project.folder, 'shop.spec.ts-recordings');
  const files = () =>
    Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name), 'utf8')]));
  const fileOf = (start: string) => Object.entries(files()).find(([name]) => name.startsWith(start))?.[1];
  const api = await serve({ '/v1/messages': anthropicRoute(replyTo) });
  const withModel = { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: 'test' };

  const local = await shop('/', 18);
  const flags = ['--workers=2', '--retries=1', '--grep-invert=is new'];
  const recorded = await project.run({ ...local.env, ...withModel, ORDER: '7f3a9c1e' }, ...flags);
  expect.soft(failuresIn(recorded)).toEqual({});
  expect.soft(recorded['asks for taste'].annotations).toEqual([expect.stringContaining('a matter of taste')]);
  expect
    .soft(recorded['is given a check that cannot fail'].annotations)
    .toEqual([expect.stringContaining('cannot fail')]);
  expect.soft(fileOf('fails-at-its-first-try')).not.toContain('wrongly');
  expect.soft(fileOf('says-the-same-twice')).toContain('variables.word');
  const committed = files();
  expect.soft(Object.keys(committed)).toHaveLength(14);
  expect.soft(JSON.stringify([committed, recorded])).not.toMatch(/opensesame/);
  expect.soft(JSON.stringify(committed)).not.toContain('127.0.0.1');

  const preview = await shop('/pr-12/', 20);
  const replayed = await project.run({ ...preview.env, CI: 'true', ORDER: 'qwertyu8o' });
  const advice = /npx playwright test shop\.spec\.ts:\d+ --update-snapshots/.source;
  expect.soft(failuresIn(replayed)).toEqual({
    'checks the total': expect.stringMatching(/Could not confirm "The total is 30".*Total: 32/s),
    'uses a button that is renamed': expect.stringMatching(
      new RegExp(`button "Save".*not on the page.*${advice}`, 's'),
    ),
    'asks for taste': expect.stringMatching(/needs a model.*a matter of taste.*ANTHROPIC_API_KEY/),
    'is given a check that cannot fail': expect.stringMatching(/needs a model.*cannot fail/),
    'reads an address that is a file': expect.stringMatching(/needs a model.*it reads a file/),
    'observes and streams': expect.stringContaining('ANTHROPIC_API_KEY'),
    'is new': expect.stringMatching(new RegExp(`no recording.*${advice}`, 's')),
    'is new, and expects a failure': expect.stringContaining('no recording'),
  });
  expect
    .soft(
      preview.requests
        .filter(({ method }) => method === 'POST')
        .map(({ url, body }) => url + body)
        .sort(),
    )
    .toEqual(['/pr-12/homep=opensesame', '/pr-12/orders/9', '/pr-12/orders/qwertyu8o']);
  expect.soft(files()).toEqual(committed);

  const spec = readFileSync(path.join(project.folder, 'shop.spec.ts'), 'utf8').split('\n');
  const call = replayed['signs in'].steps.find(({ title }) => title.startsWith('agent.'));
  expect.soft(call?.line).toBe(spec.findIndex((line) => line.includes('Sign in with')) + 1);
  expect
    .soft(titlesIn(call ? [call] : []))
    .toEqual([
      'agent.act: Sign in with {{password}}',
      `navigate url: "${preview.url}/pr-12/login"`,
      'type textbox "Password" submit: true text: "{{password}}"',
    ]);
  expect
    .soft(
      Object.values(replayed)
        .flatMap(({ steps }) => titlesIn(steps))
        .join('\n'),
    )
    .not.toMatch(/CDP/);
  expect.soft(titlesIn(replayed['clicks a Locator'].steps)).toContain('click button "Next"');
  expect.soft(replayed['signs in'].attachments).toEqual([]);
  expect.soft(replayed['uses a button that is renamed'].attachments).toContainEqual({
    name: 'run-report.html',
    text: expect.stringContaining('<h1>Save it</h1>'),
  });

  const updated = await project.run({ ...preview.env, ...withModel }, '--update-snapshots', '--grep=renamed');
  expect(failuresIn(updated)).toEqual({});
  expect(fileOf('uses-a-button')).toContain('Publish');
  expect(fileOf('signs-in')).toBe(Object.entries(committed).find(([name]) => name.startsWith('signs-in'))?.[1]);
}, 400_000);
