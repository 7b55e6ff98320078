// A PDF that the browser would show inline is saved instead: the viewer has nothing that a model can read.
import type { CDPSession } from 'playwright-core';
import { ignore } from '../core/deadline.ts';
import type { Downloads, Transfer } from './downloads.ts';
import type { FrameContext } from './frame-context.ts';

/** What has been saved from each document, by address. */
const savedFrom = new WeakMap<FrameContext, Map<string, Transfer>>();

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

/** Saves the document if it is a PDF that was showing before it could be diverted, as in a new tab or from a blob. */
export async function saveShownPdf(frame: FrameContext, downloads: Downloads): Promise<Transfer | undefined> {
  const url = await frame.call('ownPdfUrl');
  return url ? savePdf(frame, url, downloads) : undefined;
}

/** The PDFs in the documents' frames and embeds, each saved once. One that cannot be fetched has a `problem`. */
export async function saveEmbeddedPdfs(frames: FrameContext[], downloads: Downloads): Promise<Transfer[]> {
  const byUrl = new Map<string, Transfer>();
  // Inner documents go first, since one from another origin can fetch itself, and its parent cannot.
  for (const frame of frames.toReversed()) {
    for (const embedded of (await frame.call('embeddedDocuments').catch(ignore)) ?? []) {
      const url = withoutFragment(embedded.url);
      const diverted = downloads.transfers.findLast(({ saved }) => saved && withoutFragment(saved.url) === url);
      const transfer = byUrl.get(url) ?? (embedded.isPdf ? await savePdf(frame, url, downloads) : diverted);
      if (transfer) byUrl.set(url, transfer);
    }
  }
  return [...byUrl.values()];
}

async function savePdf(frame: FrameContext, url: string, downloads: Downloads): Promise<Transfer> {
  const known = savedFrom.get(frame) ?? new Map<string, Transfer>();
  savedFrom.set(frame, known);
  let transfer = known.get(url);
  if (!transfer) {
    const fetching = frame.call('pdfBytes', url);
    const { disposition = '' } = (await fetching.catch(ignore)) ?? {};
    const inAddress = /^https?:/.test(url) && new URL(url).pathname.split('/').at(-1);
    const name = /filename="?([^";]+)/i.exec(disposition)?.[1] ?? (inAddress || 'document');
    const bytes = fetching.then(({ data }) => Buffer.from(data.slice(data.indexOf(',') + 1), 'base64'));
    // The failure is the transfer's, which takes it up only once it has a file.
    bytes.catch(ignore);
    transfer = downloads.keep(/\.pdf$/i.test(name) ? name : `${name}.pdf`, url, bytes);
    known.set(url, transfer);
  }
  await transfer.done;
  return transfer;
}

function withoutFragment(url: string): string {
  return url.replace(/#.*/s, '');
}
