// The page for people, as the server sends it. The other files in this folder, but for the style, run in the browser.
import { createHash } from 'node:crypto';
import source from './main.ts?page';
import { STYLE } from './style.ts';

const SCRIPT = `${source}.start()`;

const MARKUP = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Tabwright</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<body><noscript>This page needs JavaScript.</noscript><script>${SCRIPT}</script></body></html>`;

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** In another site's frame, a person could be tricked into pressing Allow. */
const POLICY = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;

export function servePage(): Response {
  const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': POLICY };
  return new Response(MARKUP, { headers });
}
