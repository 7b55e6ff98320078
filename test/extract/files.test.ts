import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createAgent } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { agentOn, imagesIn } from '../inference/fixtures.ts';
import { pdfOf } from '../support/office.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'tabwright-extract-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
const policy = { uploadDirs: [folder] };

const bill = z.object({ due: z.number() });
const billReader = () =>
  scriptedModel(({ text }) => JSON.stringify({ due: Number(/Due +([\d.]+)/.exec(text)?.[1]) || null }));

test.each([
  ['rows.csv', 'Statement\nItem;Sum\n'],
  ['rows.txt', ''],
])('every row of %s comes back once, equal ones too', async (file, head) => {
  const sums = Array.from({ length: 1_500 }, (_, index) => Math.floor(index / 3));
  writeFileSync(path.join(folder, file), head + sums.map((sum) => `Fee;${sum}`).join('\n'));
  const model = scriptedModel(({ system, text }) => {
    if (system.includes('JavaScript')) return new Error('no scripts');
    if (head) expect(text).toContain('Item;Sum');
    return JSON.stringify({ data: [...text.matchAll(/^Fee;(\d+)/gm)].map(([, sum]) => Number(sum)) });
  });
  await using agent = createAgent({ model, policy });
  expect(await agent.extract('the sums', z.array(z.number()), { file })).toMatchObject({ data: sums, complete: true });
  expect(model.requests.length).toBeGreaterThan(1);
});

test('a page without text makes it incomplete, and a file out of reach is refused', async () => {
  writeFileSync(path.join(folder, 'bill.pdf'), pdfOf([[72, 700, 'Due 73.20']], []));
  await using agent = createAgent({ model: billReader(), policy });
  expect(await agent.extract('the bill', bill, { file: 'bill.pdf' })).toMatchObject({
    data: { due: 73.2 },
    complete: false,
    reason: expect.stringContaining('PDF page 2 has no text'),
  });
  await expect(agent.extract('the bill', bill, { file: import.meta.filename })).rejects.toMatchObject({
    kind: 'policy',
  });
});

test('a picture goes to the vision model, unless vision is off', async () => {
  const picture = Buffer.from('89504e470d0a1a0a', 'hex');
  writeFileSync(path.join(folder, 'scan.png'), picture);
  const model = { main: scriptedModel([]), vision: scriptedModel(['{"due":5}']) };
  await using agent = createAgent({ model, policy });
  expect((await agent.extract('the bill', bill, { file: 'scan.png' })).data).toEqual({ due: 5 });
  expect(imagesIn(model.vision.requests[0])).toMatchObject([{ data: picture.toString('base64') }]);
  await using blind = createAgent({ model: scriptedModel([]), policy, vision: 'never' });
  await expect(blind.extract('the bill', bill, { file: 'scan.png' })).rejects.toThrow('is a picture');
});

test('a PDF is read at its address, in a frame and as a download, with secrets hidden', async () => {
  const model = billReader();
  const { agent, url } = await agentOn(
    {
      '/': '<h1>Bill</h1><iframe src="/bill.pdf"></iframe>',
      '/bill.pdf': (_, response) =>
        response
          .writeHead(200, { 'content-type': 'application/pdf' })
          .end(pdfOf([[72, 700, 'Due 73.20 key open-sesame']])),
    },
    { model, secrets: { key: { value: 'open-sesame', origins: ['example.com'] } } },
  );
  for (const options of [{ url: `${url}bill.pdf` }, { file: 'bill.pdf' }, { url }])
    expect(await agent.extract('the bill', bill, options)).toMatchObject({ data: { due: 73.2 }, complete: true });
  expect(model.requests.at(-1)?.text).toContain('key {{key}}');
});
