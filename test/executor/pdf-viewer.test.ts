import { expect, test } from 'vitest';
import { open, useFullBrowser } from '../support/browser.ts';
import { pdfOf } from '../support/office.ts';

useFullBrowser();

const BLOB = `fetch('/bill.pdf').then((reply) => reply.blob()).then((blob) => (frame.src = URL.createObjectURL(blob)))`;

test('a PDF reads the same in a tab, a frame and an embed, whoever opened it', async () => {
  const { perform, page, site } = await open({
    '/': '',
    '/frame': '<h1>Bill</h1><iframe src="/bill.pdf#page=1"></iframe>',
    '/embed': '<h1>Bill</h1><embed src="/bill.pdf" type="application/pdf">',
    '/blob': `<h1>Bill</h1><iframe id="frame"></iframe><script>${BLOB}</script>`,
    '/bill.pdf': (_, response) =>
      void response.writeHead(200, { 'content-type': 'application/pdf' }).end(pdfOf([[72, 700, 'Due 73.20']])),
  });
  const read = async () => (await perform({ command: 'read' })).files?.map(({ text }) => text);
  for (const address of ['/frame', '/embed', '/bill.pdf']) {
    await page.goto(site.url + address);
    expect(await read(), `the caller opened ${address}`).toEqual(['Due 73.20']);
  }
  for (const address of ['/frame', '/embed', '/blob']) {
    await perform({ command: 'navigate', url: site.url + address });
    expect(await read(), `the agent opened ${address}`).toEqual(['Due 73.20']);
  }
  expect((await perform({ command: 'read' })).downloads).toBeUndefined();
});
