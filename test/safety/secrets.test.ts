import type { Page } from 'playwright-core';
import { type Action, Executor, type ExecutorOptions, Perception, type Screenshot } from 'tabwright';
import { expect, test } from 'vitest';
import { newPage, open } from '../support/browser.ts';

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
