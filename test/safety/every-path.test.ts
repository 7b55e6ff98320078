// One suite for the guards, run over every way that an action can arrive.
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Action, ConfirmRequest, Policy } from 'tabwright';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newPage } from '../support/browser.ts';
import { type Attempt, type Guards, PATHS } from './paths.ts';
import { overHttp, overMcp } from './remote-paths.ts';
import { redirectTo, serveWithSockets } from './sites.ts';

const PASSWORD = 'c0rrect "horse" & staple/é';

const click = (target: string): Action => ({ command: 'click', target });
const type = (target: string, text: string): Action => ({ command: 'type', target, text });

const REMOTE = { 'an MCP client': overMcp, 'an HTTP caller': overHttp };

describe.each(Object.entries({ ...PATHS, ...REMOTE }))('through %s', (_, send) => {
  async function shop() {
    const outside = await serveWithSockets({ '*': '<label>Card <input></label>' });
    const site = await serveWithSockets({
      '/': `<a href="/away">Partner</a>
        <form method=post action="/order"><label>Note <input name=note></label><button>Pay now</button></form>
        <label>Receipt <input type=file></label>`,
      '/framed': `<iframe src="${outside.url}/card"></iframe>`,
      '/away': redirectTo(`${outside.url}/partner`),
      '/order': ({ body }) => {
        const note = new URLSearchParams(body).get('note');
        return `<h1>Ordered</h1><p>${note}<p>${body}<p>${JSON.stringify(note)}`;
      },
    });
    const page = await newPage();
    const forget = () => {
      site.requests.length = 0;
      outside.requests.length = 0;
    };
    const attempt = (actions: Action[], guards: Guards, more: Partial<Attempt> & { lenient?: Guards } = {}) =>
      send(page, { url: `${site.url}/`, actions, guards, rehearsal: { guards: more.lenient ?? {}, forget }, ...more });
    const orders = () =>
      site.requests.filter(({ url }) => url === '/order').map(({ body }) => new URLSearchParams(body).get('note'));
    return { site, outside, attempt, orders };
  }

  /** Only the payment is risky, so only that is asked about. */
  function onPayment(answer: NonNullable<Policy['confirm']>): Guards {
    return { policy: { confirmWhen: 'risky', confirm: answer } };
  }

  test('the allow-list cannot be left', async () => {
    const { site, outside, attempt } = await shop();
    const { last, seen } = await attempt([click('Partner')], { policy: { allowedOrigins: [site.url] } });
    expect(last.error?.kind).toBe('policy');
    expect(JSON.stringify(seen)).toContain(`"type":"blocked","url":"${outside.url}/partner"`);
    expect(outside.requests).toEqual([]);
  });

  test('a link in the upload folder does not reach a private file', async () => {
    const root = await mkdtemp(path.join(tmpdir(), 'tabwright-safety-'));
    onTestFinished(() => rm(root, { recursive: true }));
    const [shared, link] = [path.join(root, 'shared'), path.join(root, 'shared', 'receipt.txt')];
    await Promise.all([mkdir(shared), writeFile(path.join(root, 'private.txt'), 'private')]);
    await symlink(path.join(root, 'private.txt'), link);
    const { attempt } = await shop();
    const { page, last } = await attempt(
      [{ command: 'upload', target: 'Receipt', files: [link] }],
      { policy: { uploadDirs: [shared] } },
      { lenient: { policy: { uploadDirs: [root] } } },
    );
    expect(last.error?.kind).toBe('policy');
    expect(await page.getByLabel('Receipt').inputValue()).toBe('');
  });

  test('a secret reaches its site, and is seen nowhere, even when the site shows it', async () => {
    const { site, attempt, orders } = await shop();
    const guards = { secrets: { password: { value: PASSWORD, origins: [site.url] } } };
    const { seen } = await attempt([type('Note', '{{password}}'), click('Pay now'), { command: 'read' }], guards, {
      lenient: guards,
    });
    expect(orders()).toEqual([PASSWORD]);
    expect(JSON.stringify(seen)).not.toMatch(/c0rrect|horse|staple/);
  });

  test('a secret is not typed into a frame of another origin', async () => {
    const { site, outside, attempt } = await shop();
    const on = (origin: string) => ({ secrets: { password: { value: PASSWORD, origins: [origin] } } });
    const { page, last } = await attempt([type('Card', '{{password}}')], on(site.url), {
      url: `${site.url}/framed`,
      lenient: on(outside.url),
    });
    expect(last.error?.kind).toBe('policy');
    expect(await page.frameLocator('iframe').getByLabel('Card').inputValue()).toBe('');
  });

  // MCP has no variables.
  test.skipIf(send === overMcp)('a variable that holds the name of a secret stays text', async () => {
    const { site, attempt, orders } = await shop();
    const guards = { secrets: { password: { value: PASSWORD, origins: [site.url] } } };
    await attempt([type('Note', '{{note}}'), click('Pay now')], guards, {
      variables: { note: 'see {{password}}' },
      lenient: guards,
    });
    expect(orders()).toEqual(['see {{password}}']);
  });

  test('what a person denies is not done', async () => {
    const { attempt, orders } = await shop();
    const asked: ConfirmRequest[] = [];
    const { last } = await attempt(
      [type('Note', 'gift'), click('Pay now')],
      onPayment((request) => {
        asked.push(request);
        return 'deny';
      }),
    );
    expect(last.error?.kind).toBe('policy');
    expect(asked).toMatchObject([
      { action: { command: 'click' }, element: { role: 'button', name: 'Pay now' }, risk: 'pay' },
    ]);
    expect(orders()).toEqual([]);
  });

  test('what a person edits is done as edited', async () => {
    const { attempt, orders } = await shop();
    await attempt(
      [{ ...type('Note', 'ten'), submit: true }],
      onPayment(({ action }) => ({ ...action, text: 'one' })),
    );
    expect(orders()).toEqual(['one']);
  });

  test('what a person defers waits, with all that follows it', async () => {
    const { outside, attempt, orders } = await shop();
    const { last } = await attempt(
      [click('Pay now'), { command: 'navigate', url: outside.url }],
      onPayment(() => 'defer'),
    );
    expect(last.pending).toMatchObject({ kind: 'approval', risk: 'pay', element: { name: 'Pay now' } });
    expect([orders(), outside.requests]).toEqual([[], []]);
  });

  test('a dry run does nothing', async () => {
    const { attempt, orders } = await shop();
    const { page, last } = await attempt([type('Note', 'gift'), click('Pay now')], { policy: { dryRun: true } });
    expect(last).toMatchObject({ ok: true, dryRun: true });
    expect([await page.getByLabel('Note').inputValue(), orders()]).toEqual(['', []]);
  });
});
