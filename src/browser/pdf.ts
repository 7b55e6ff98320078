// A PDF that the browser would show inline is saved instead: the viewer has nothing that a model can read.
import type { CDPSession } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import type { Downloads } from './downloads.ts';
import type { FrameContext } from './frame-context.ts';

/** Turns PDF responses into downloads, which takes no second request. */
export async function divertPdfs(cdp: CDPSession, wanted: () => boolean): Promise<void> {
  cdp.on('Fetch.requestPaused', ({ requestId, responseHeaders = [], responseStatusCode }) => {
    const header = (name: string): string =>
      responseHeaders.find((entry) => entry.name.toLowerCase() === name)?.value ?? '';
    if (!wanted() || responseStatusCode !== 200 || !/^application\/pdf/i.test(header('content-type'))) {
      return void cdp.send('Fetch.continueRequest', { requestId }).catch(ignore);
    }
    const value = `attachment${header('content-disposition').replace(/^\s*(inline|attachment)?\s*;?/i, ';')}`.replace(
      /;$/,
      '',
    );
    const others = responseHeaders.filter(({ name }) => name.toLowerCase() !== 'content-disposition');
    const headers = [...others, { name: 'Content-Disposition', value }];
    cdp.send('Fetch.continueResponse', { requestId, responseCode: 200, responseHeaders: headers }).catch(ignore);
  });
  await cdp.send('Fetch.enable', { patterns: [{ resourceType: 'Document', requestStage: 'Response' }] });
}

/** For a PDF that was showing before it could be diverted, as in a new tab or from a blob. */
export async function saveShownPdf(frame: FrameContext, downloads: Downloads): Promise<void> {
  const pdf = await frame.call('pdfBytes');
  if (!pdf) return;
  const url = frame.tab.page.url();
  const given =
    /filename="?([^";]+)/i.exec(pdf.disposition)?.[1] ?? (new URL(url).pathname.split('/').at(-1) || 'document');
  const bytes = Buffer.from(pdf.data.slice(pdf.data.indexOf(',') + 1), 'base64');
  downloads.keep(/\.pdf$/i.test(given) ? given : `${given}.pdf`, url, Promise.resolve(bytes));
}
