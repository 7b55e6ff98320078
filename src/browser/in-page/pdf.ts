// The PDFs that a document is, or embeds.

/** The document's address, if it is a PDF. */
export function ownPdfUrl(): string | undefined {
  return document.contentType === 'application/pdf' ? location.href : undefined;
}

/** The document if it is a PDF, and whatever it embeds. A frame that is not known to show a PDF may have been sent one. */
export function embeddedDocuments(): Array<{ url: string; isPdf: boolean }> {
  if (ownPdfUrl()) return [{ url: location.href, isPdf: true }];
  const elements = document.querySelectorAll<HTMLIFrameElement | HTMLEmbedElement | HTMLObjectElement>(
    'iframe,embed,object',
  );
  return [...elements]
    .filter((element) => element.checkVisibility())
    .map((element) => {
      const url = element instanceof HTMLObjectElement ? element.data : element.src;
      if (element instanceof HTMLIFrameElement)
        return { url, isPdf: element.contentDocument?.contentType === 'application/pdf' };
      return { url, isPdf: element.type === 'application/pdf' || /\.pdf($|[?#])/i.test(url) };
    })
    .filter(({ url }) => url);
}

/** A PDF's bytes as a data URL. The cache is asked first, so nothing is sent twice. */
export async function pdfBytes(url: string): Promise<{ data: string; disposition: string }> {
  const response = await fetch(url, { cache: 'force-cache', credentials: 'same-origin' });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const reader = new FileReader();
  reader.readAsDataURL(await response.blob());
  await new Promise((resolve) => reader.addEventListener('loadend', resolve));
  return { data: String(reader.result), disposition: response.headers.get('content-disposition') ?? '' };
}
