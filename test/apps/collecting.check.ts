import { readdirSync, readFileSync } from 'node:fs';
import { createAgent, memoryStore } from 'tabwright';
import { expect, test } from 'vitest';
import { openIssues } from '../../examples/paged-extraction.ts';
import { newFolder } from './folder.ts';
import { finish, reader } from './reader.ts';
import { gitea } from './servers.ts';

const MONTHS = ['2030-01', '2030-02'];
const invoice = (month) => `%PDF-1.4\n% The invoice for ${month}\n%%EOF\n`;

test('monthly invoices, which the site shows inline, are saved once each', async () => {
  const { shopUrl, shop } = await gitea({ issues: 1 });
  for (const month of MONTHS) {
    const form = new FormData();
    form.set('attachment', new Blob([invoice(month)]), `invoice-${month}.pdf`);
    await shop('issues/1/assets', form);
  }
  const downloadDir = newFolder();
  let wanted = '';
  const model = reader((page, history) =>
    history.includes(`Downloaded "${wanted}"`) ? finish('Saved') : page.click('link', wanted),
  );
  await using agent = createAgent({ model, policy: { downloadDir }, store: memoryStore() });
  for (const month of [...MONTHS, ...MONTHS]) {
    wanted = `invoice-${month}.pdf`;
    const run = await agent.run(`Download the invoice for ${month}`, { url: `${shopUrl}/issues/1`, id: month });
    expect(run.status, run.message).toBe('succeeded');
    expect(run.downloads.map(({ path }) => readFileSync(path, 'utf8'))).toEqual([invoice(month)]);
  }
  expect(readdirSync(downloadDir).sort()).toEqual(MONTHS.map((month) => `invoice-${month}.pdf`));
});

test('a paged list becomes typed rows, and a part of it is not taken for the whole', async () => {
  const { shopUrl, shop } = await gitea({ issues: 45 });
  const model = reader((page) => {
    const rows = [...page.text.matchAll(/\[(e\d+) link "([^"]+)"[^\]]*\] \| \[e\d+ link "#(\d+)"/g)];
    const data = rows.map(([, url, title, number]) => ({ number: Number(number), title, url }));
    return JSON.stringify({ data, _next: page.has('link', 'Next') ? page.id('link', 'Next') : null });
  });
  const stored = await shop('issues?limit=50');
  const issues = await openIssues(model, `${shopUrl}/issues`);
  expect(issues).toHaveLength(45);
  expect(issues).toEqual(
    expect.arrayContaining(stored.map(({ number, title, html_url }) => ({ number, title, url: html_url }))),
  );
  await expect(openIssues(model, `${shopUrl}/issues`, 2)).rejects.toThrow(/Only 40 issues.*maxPages/);
});
