import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Page } from 'playwright-core';
import {
  type Action,
  type AgentOptions,
  createAgent,
  Executor,
  type ExecutorOptions,
  fileStore,
  memoryStore,
  Perception,
  type Screenshot,
  toPlaywrightTest,
} from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { folder } from '../store/places.ts';
import { newPage, open } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { closing } from './sites.ts';

const TOKEN = 'kq7-Velvet-Otter-93';
const origins = ['http://127.0.0.1:*'];
const secrets = { token: { value: TOKEN, origins } };
const type = (target: string, text: string): Action => ({ command: 'type', target, text });

test('a secret that was never typed is hidden from every part, before text is cut', async () => {
  const { executor, perception } = await open(
    `<meta charset=utf-8><title>${'t'.repeat(110)}${TOKEN}</title><p>kq7-<b>Velvet</b>-Otter-93</p><p style="text-transform:uppercase">${TOKEN}</p>
     <a href="/${'p'.repeat(26)}/${TOKEN}">${'n'.repeat(150)}${TOKEN}</a><input aria-label=Key value="${TOKEN}">
     <button onclick="alert('${'a'.repeat(590)}${TOKEN}')">Show</button>`,
    { secrets },
  );
  const observation = await perception.observe();
  const results = [];
  for (const action of [{ command: 'read' }, { command: 'find', text: 'kq7-V' }, { command: 'click', target: 'Show' }])
    results.push(await executor.execute(action));
  expect(observation.text).toContain('"Key" = "{{token}}"');
  expect(results[1]?.data).toEqual({ matches: 0 });
  expect(JSON.stringify([observation, results[0], results[2], await perception.observe()])).not.toMatch(/kq7/i);
});

test('a function is called as its secret is typed, each time, and only on its origin', async () => {
  const codes = ['481516', '234277'];
  const boxes = `<div>${'<input maxlength=1 size=1 aria-label=Digit oninput="this.nextElementSibling?.focus()">'.repeat(6).replace('Digit', 'Code')}</div>`;
  const { page, executor, perform, see } = await open(
    `${boxes}<p><input aria-label=Again oninput="echo.textContent = value"><p id=echo>`,
    {
      secrets: {
        code: { value: async () => codes.shift() ?? '', origins },
        other: { value: () => expect.unreachable(), origins: ['https://bank.example'] },
      },
    },
  );
  expect((await executor.execute(type('Again', '{{other}}'))).message).toContain(
    'may be typed only on https://bank.example',
  );
  expect(await perform(type('Code', '{{code}}'))).toMatchObject({
    message: expect.stringContaining('Typed "{{code}}"'),
  });
  await perform(type('Again', '{{code}}'));
  expect(await page.$$eval('input', (all) => all.map((each) => each.value).join(''))).toBe('481516234277');
  expect(await see()).not.toMatch(/= "\d|234277/);
  expect((await executor.execute(type('Again', '{{code}}'))).message).toContain('must return text that is not empty');
});

test('a field gives nothing of its secret away, by cutting, copying, editing or guessing', async () => {
  const { page, executor, perform, see } = await open('<input aria-label=Short maxlength=9><p><input aria-label=Key>', {
    secrets,
  });
  const cut = await executor.execute(type('Short', '{{token}}'));
  await perform(type('Key', '{{token}}'));
  expect(cut.error?.kind).toBe('validation');
  expect(cut.message + (await see())).not.toContain('kq7');
  for (const action of [
    { command: 'press', key: 'Control+A' },
    { command: 'press', key: 'Backspace', target: 'Key' },
    { command: 'drag', target: 'Key', to: 'Short' },
    { command: 'hover', target: { selector: 'input[value^="k"]' } },
    { command: 'navigate', url: '/?key={{token}}' },
  ])
    expect((await executor.execute(action)).error?.kind, action.command).toBe('policy');
  expect(await page.getByLabel('Key').inputValue()).toBe(TOKEN);

  await perform(type('Key', 'plain'));
  await perform({ command: 'press', key: 'Backspace' });
  expect(await see()).toContain('"Key" = "plai"');
});

test('nor does a secret that the page shows, to a selector or to the clipboard', async () => {
  const { executor, perform } = await open(
    `<p data-key="${TOKEN}">Key: ${TOKEN}</p><input aria-label=Filled value="${TOKEN}"><button data-testid=value title=Copy>Go</button>`,
    { secrets },
  );
  const kindOf = async (action: Action) => (await executor.execute(action)).error?.kind;
  for (const selector of [
    '[data-key^=k]',
    '[data-key^=x]',
    'body:has([\\64 ata-KEY/**/$="3"])',
    '[*|value*=q',
    ':not([value^=k])',
  ])
    expect(await kindOf({ command: 'hover', target: { selector } }), selector).toBe('policy');
  await perform({ command: 'hover', target: { selector: '[data-testid=value][title^=Co]' } });

  await perform({ command: 'press', key: 'Control+A' });
  expect(await kindOf({ command: 'press', key: 'Control+C' })).toBe('policy');
  expect(await kindOf({ command: 'press', key: 'Backspace', target: 'Filled' })).toBe('policy');
});

test('a PIN leaves the data of other sites alone until it is typed, and is hidden within what was typed', async () => {
  const { site, perform, see } = await open(
    '<p>INV-1204, quantity 1204</p><input aria-label=PIN oninput="echo.textContent = value"><p id=echo>',
    { secrets: { pin: { value: '1204', origins: ['http://localhost:*'] } } },
  );
  expect(await see()).toContain('INV-1204, quantity 1204');
  await perform({ command: 'navigate', url: site.otherUrl });
  await perform(type('PIN', 'x{{pin}}x'));
  expect((await see()).match(/\S*1204\S*/g)).toEqual(['INV-1204,']);
});

test("a secret that is an ordinary word leaves a result's own words alone", async () => {
  const { executor, perform, see } = await open(
    '<form><input type=password aria-label=Key><button>Go</button></form>Your password',
    {
      secrets: { key: { value: 'password', origins }, other: { value: 'submit', origins } },
    },
  );
  expect((await perform(type('Key', '{{key}}'))).element?.states).toContain('password');
  expect((await executor.preview({ command: 'click', target: 'Go' })).risk).toBe('submit');
  expect(await see()).toContain('Your {{key}}');
});

test('a download is not named after a secret', async () => {
  const { perform } = await open(
    {
      '/': '<a href=/file>Download</a>',
      '/file': (_, response) =>
        void response.writeHead(200, { 'content-disposition': 'attachment; filename="key-ab/Xk92+Q.txt"' }).end('Key'),
    },
    { secrets: { key: { value: 'ab/Xk92+Q', origins } }, policy: { downloadDir: await folder() } },
  );
  const [download] = (await perform({ command: 'click', target: 'Download' })).downloads ?? [];
  expect(download?.filename).toBe('key-{{key}}.txt');
  expect(await readFile(download?.path ?? '', 'utf8')).toBe('Key');
});

describe('across runs and agents', () => {
  const ASK = { command: 'ask_user', question: 'Go on?' };
  const FINISH = { command: 'finish', status: 'succeeded' };

  /** A site that shows what it was sent from then on. */
  async function echoing(fieldType: string) {
    const received: string[] = [];
    const site = await serve({
      '/': `<form method=post action=/in><input aria-label=Key name=key type=${fieldType}><button>Go</button></form>`,
      '/in': ({ body }) => {
        if (body) received.push(body.slice('key='.length));
        return `<h1>Welcome</h1><p>Your key: ${received.at(-1)}</p>`;
      },
    });
    return { url: site.url, received };
  }

  async function agentWith(replies: Action[], options: AgentOptions) {
    const model = scriptedModel(replies);
    return { model, agent: closing(createAgent({ model, page: await newPage(), ...options })) };
  }

  test('an agent that resumes a run hides what the run had typed, or refuses to go on', async () => {
    const [{ url }, store] = [await echoing('text'), memoryStore()];
    const key = { value: async () => TOKEN, origins };
    const first = await agentWith([{ ...type('Key', '{{key}}'), submit: true }, ASK], { store, secrets: { key } });
    const { id } = await first.agent.run('Save {{key}}', { url });
    await expect((await agentWith([], { store })).agent.resume(id)).rejects.toThrow('Give this agent the same secret');

    const second = await agentWith([ASK], { store, secrets: { key } });
    const run = await second.agent.resume(id);
    expect(run.steps.at(-1)?.observation.text).toContain('Your key: {{key}}');
    expect(JSON.stringify([run, second.model.requests])).not.toContain(TOKEN);

    const spent = { value: () => expect.unreachable(), origins, oneTime: true };
    const third = await agentWith([FINISH], { store, secrets: { key: spent } });
    expect((await third.agent.resume(id)).status).toBe('succeeded');
  });

  test('a variable that is typed into a password field is kept nowhere, and still replays', async () => {
    const [{ url, received }, dir] = [await echoing('password'), await folder()];
    const options = { store: fileStore(dir), replay: 'read-write' } as const;
    const { agent, model } = await agentWith([{ ...type('Key', '{{pw}}'), submit: true }, FINISH], options);
    const run = await agent.run('Sign in with {{pw}}', { url, variables: { pw: TOKEN } });
    const replayed = await agent.run('Sign in with {{pw}}', { url, variables: { pw: 'kq7-another-one' } });
    expect([replayed.status, replayed.usage.calls, received]).toEqual(['succeeded', 0, [TOKEN, 'kq7-another-one']]);

    const files = (await readdir(dir, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
    const stored = await Promise.all(files.map((file) => readFile(path.join(file.parentPath, file.name), 'utf8')));
    expect(JSON.stringify([run, replayed, model.requests.slice(1), stored])).not.toContain('kq7');
    expect(toPlaywrightTest(run)).toContain('process.env.PW');
  });

  test('a run goes on with such a variable, or with a secret in its place, and never types its name', async () => {
    const [{ url, received }, store] = [await echoing('password'), memoryStore()];
    const signIn = { ...type('Key', '{{pw}}'), submit: true };
    const first = await agentWith([type('Key', '90210'), ASK, type('Key', '{{pw}}'), ASK], { store });
    const { id, variables } = await first.agent.run('Sign in with {{pw}}', { url, variables: { pw: 90210 } });
    expect(variables).toEqual({ pw: '{{pw}}' });
    await first.agent.resume(id);
    expect(await first.agent.page.getByLabel('Key').inputValue()).toBe('90210');

    const without = await (await agentWith([signIn, ASK], { store })).agent.resume(id);
    expect(without.steps.at(-2)?.results[0]?.message).toContain('its value was not stored');
    await (await agentWith([signIn, FINISH], { store, secrets: { pw: { value: '90210', origins } } })).agent.resume(id);
    expect(received).toEqual(['90210']);
  });
});

test('typing stops when another frame takes the focus', async () => {
  const { page, executor } = await open(
    {
      '/': `<input aria-label=Key onkeyup="frames[0].focus()"><iframe sandbox=allow-scripts src="/thief"></iframe>`,
      '/thief': `<body><script>onkeydown = ({ key }) => document.body.append(key)</script>`,
    },
    { secrets },
  );
  expect((await executor.execute(type('Key', '{{token}}'))).message).toContain('Another frame took the focus');
  expect(await page.frameLocator('iframe').locator('body').innerText()).toBe('');
});

/** The brightest pixel inside an element's box, from 0 to 255. */
async function brightest(page: Page, selector: string, { data, scale }: Screenshot) {
  return page.$eval(
    selector,
    async (element, { data, scale }) => {
      const picture = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${data}`)).blob());
      const pen = new OffscreenCanvas(picture.width, picture.height).getContext(
        '2d',
      ) as OffscreenCanvasRenderingContext2D;
      pen.drawImage(picture, 0, 0);
      const { x, y, width, height } = element.getBoundingClientRect();
      const inside = pen.getImageData((x + 8) * scale, (y + 8) * scale, (width - 16) * scale, (height - 16) * scale);
      return Math.max(...inside.data.filter((_, index) => index % 4 === 1));
    },
    { data, scale },
  );
}

test('a screenshot masks the field of a secret, and text that shows one', async () => {
  const { page, perception, perform } = await open(
    `<style>input, p { display: block; margin: 30px; width: 300px; font-size: 30px }</style>
     <input id=key aria-label=Key><input id=plain aria-label=Plain value=plain><p id=echo>${TOKEN}</p>`,
    { secrets },
  );
  await perform(type('Key', '{{token}}'));
  const pictures = [
    (await perception.observe({ screenshot: true })).screenshot,
    (await perform({ command: 'screenshot' })).data,
  ];
  for (const picture of pictures as Screenshot[]) {
    expect(await brightest(page, '#key', picture)).toBeLessThan(60);
    expect(await brightest(page, '#echo', picture)).toBeLessThan(60);
    expect(await brightest(page, '#plain', picture)).toBeGreaterThan(200);
  }
});

test("text that a caller's filter hides makes no difference to a screenshot", async () => {
  const page = await newPage();
  const perception = new Perception(page, { filter: (text) => text.replace(/\d{3}-\d\d/g, '[hidden]') });
  const pictureOf = async (number: string, word: string) => {
    await page.setContent(`<body style="font: 30px monospace"><p>${word}</p><p>Tax number <b>${number}</b></p>
      <div style="width: 20px; white-space: nowrap">Overflowing ${number}</div>
      <p><label for=a>Keep ${number}</label></p><input id=a type=checkbox><p><input aria-label=Number value=${number}>`);
    return (await perception.observe({ screenshot: 'plain' })).screenshot?.data;
  };
  const first = await pictureOf('111-11', 'Ann');
  expect((await pictureOf('888-88', 'Ann')) === first).toBe(true);
  expect((await pictureOf('111-11', 'Bob')) === first).toBe(false);
});

test("a caller's filter never sees a secret, and a wrong configuration is refused without showing one", async () => {
  const page = await newPage();
  await page.setContent(`<p>${TOKEN}</p>`);
  const executor = new Executor(page, { secrets });
  const observation = await new Perception(page, { filter: (text) => text.replace(/\d/g, '#') }).observe();
  expect(observation.text).toContain('{{token}}');

  await expect(executor.execute({ command: 'read' }, { variables: { token: 'x' } })).rejects.toThrow(
    'both a variable and a secret',
  );
  const making = (given: unknown) => () => new Executor(page, { secrets: given } as ExecutorOptions);
  expect(making({ token: TOKEN })).toThrow(/^new Executor: secrets.token: expected \{ value, origins \}[^k]*$/);
  expect(making({ token: { value: undefined, origins } })).toThrow('check that it is set');
  expect(making({ token: { value: TOKEN, origins: [] } })).toThrow('at least one origin');
  expect(making({ 'my token': secrets.token })).toThrow('a name is made of');
});
