import { ActionSpace, defineAction } from 'tabwright';
import { aiSdkTools } from 'tabwright/mcp';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { newPage, sharedBrowser } from '../support/browser.ts';

test("a caller's own action is a tool, and a borrowed page outlives the tools", async () => {
  const page = await newPage();
  const retitle = defineAction({
    name: 'retitle',
    description: 'set the title',
    schema: z.object({ words: z.string().transform((words) => words.split(' ')) }),
    run: async ({ words }, context) => void (await context.page.setContent(`<title>${words.join('+')}</title>`)),
  });
  const { tools, close } = aiSdkTools({ page, actions: new ActionSpace([retitle]) });
  const input = tools.retitle.inputSchema.parse({ words: 'a b' });
  expect(await tools.retitle.execute(input)).toEqual({ ok: true, text: expect.stringContaining('a+b') });

  await close();
  expect(await page.title()).toBe('a+b');
  expect(await tools.observe.execute({})).toEqual({ ok: false, text: expect.stringContaining('have been closed') });
});

test('a window that somebody closes is replaced', async () => {
  const browser = await sharedBrowser();
  const { tools, close } = aiSdkTools({ browser });
  onTestFinished(close);
  await tools.observe.execute({});
  await browser.contexts().at(-1)?.close();
  expect(await tools.observe.execute({})).toEqual({ ok: false, text: expect.stringContaining('starts a new one') });
  expect((await tools.observe.execute({})).ok).toBe(true);
});

test('a wrong option is named', () => {
  expect(() => aiSdkTools({ allowedOrigins: [] })).toThrow('aiSdkTools: unknown option "allowedOrigins"');
});
