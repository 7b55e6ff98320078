import { isDrawn } from './visibility.ts';

const BUSY_WORDS =
  /^(loading|please wait|one moment|searching|saving|fetching|processing)\b[\p{L} ]{0,24}(…|\.{3})$|^loading$/iu;
const SPARSE_PAGE = 400;

/** How many signs the page shows of waiting for something: busy regions, spinners, "Loading…", nothing at all. */
export function busySigns(): number {
  const elements = document.getElementsByTagName('*');
  if (elements[SPARSE_PAGE * 10]) return 0;
  const marked = [
    ...document.querySelectorAll('[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])'),
  ];
  if (elements.length <= SPARSE_PAGE) {
    marked.push(
      ...[...elements].filter(
        (element) => !element.firstElementChild && BUSY_WORDS.test(element.textContent?.trim() ?? ''),
      ),
    );
  }
  const blank =
    elements.length <= SPARSE_PAGE &&
    document.scripts.length > 0 &&
    document.body?.localName === 'body' &&
    document.body.getBoundingClientRect().height === 0 &&
    !document.body.innerText.trim();
  return marked.filter(isDrawn).length + Number(blank);
}

/** Resolves once the document has been parsed. */
export function parsed(): Promise<void> {
  return new Promise((resolve) => {
    if (document.readyState !== 'loading') resolve();
    else document.addEventListener('readystatechange', () => resolve(), { once: true });
  });
}

/** The document's own bytes as a data URL, when it is a PDF. The cache is asked first, so nothing is sent twice. */
export async function pdfBytes(): Promise<{ data: string; disposition: string } | undefined> {
  if (document.contentType !== 'application/pdf') return undefined;
  const response = await fetch(location.href, { cache: 'force-cache', credentials: 'include' });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const reader = new FileReader();
  reader.readAsDataURL(await response.blob());
  await new Promise((resolve) => reader.addEventListener('loadend', resolve));
  return { data: String(reader.result), disposition: response.headers.get('content-disposition') ?? '' };
}
