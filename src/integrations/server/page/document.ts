// The page for people, as the server sends it. The other files in this folder, but for the style, run in the browser.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import SCRIPT from './main.tsx?module';
import { STYLE } from './style.ts';

const LIBRARIES = ['preact', 'preact/hooks', 'preact/jsx-runtime'];
const pathOf = (library: string): string => `/modules/${library}.js`;

/** Wherever the service is mounted, the page's address is made to end in a slash, so that relative URLs hold. */
const ADD_SLASH = `history.replaceState(null,'',location.href.replace(/\\/*([?#]|$)/,'/$1'))`;
const IMPORTS = JSON.stringify({ imports: Object.fromEntries(LIBRARIES.map((name) => [name, `.${pathOf(name)}`])) });

const MARKUP = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Tabwright</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<script>${ADD_SLASH}</script><script type="importmap">${IMPORTS}</script>
<body><noscript>This page needs JavaScript.</noscript><script type="module">${SCRIPT}</script></body></html>`;

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** In another site's frame, a person could be tricked into pressing Allow. */
const POLICY = `default-src 'none'; script-src 'self' ${[ADD_SLASH, IMPORTS, SCRIPT].map(hashOf).join(' ')}; style-src ${hashOf(STYLE)}; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;

export function servePage(): Response {
  const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': POLICY };
  return new Response(MARKUP, { headers });
}

/** The packages that the page imports, by path. They are sent from where they are installed. */
export const LIBRARY_FILES = new Map(LIBRARIES.map((name) => [pathOf(name), () => serveLibrary(name)]));

async function serveLibrary(name: string): Promise<Response> {
  // In an application that is bundled as CommonJS, `import.meta` is empty.
  const file = createRequire(import.meta.url ?? __filename).resolve(name);
  return new Response(await readFile(file, 'utf8'), { headers: { 'content-type': 'text/javascript; charset=utf-8' } });
}
