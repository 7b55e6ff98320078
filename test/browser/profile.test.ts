import type { IncomingHttpHeaders } from 'node:http';
import type { BrowserOptions } from 'tabwright';
import { expect, it } from 'vitest';
import { drawProfile } from '../../src/browser/profile.ts';
import { sharedBrowser, useFullBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { visit } from './fixtures.ts';

useFullBrowser();

/** What a document sees as its first script runs. */
const PROBE = `<script>
  const gl = document.createElement('canvas').getContext('webgl');
  const info = gl?.getExtension('WEBGL_debug_renderer_info');
  const { userAgent, platform, hardwareConcurrency, deviceMemory, languages, webdriver, userAgentData } = navigator;
  window.seen = { userAgent, platform, hardwareConcurrency, deviceMemory, languages, webdriver,
    hints: userAgentData.toJSON(), ...Intl.DateTimeFormat().resolvedOptions(), screen: [screen.width, screen.height],
    graphics: info && [gl.getParameter(info.UNMASKED_VENDOR_WEBGL), gl.getParameter(info.UNMASKED_RENDERER_WEBGL)] };
</script>`;

async function look(options: BrowserOptions) {
  const headers: IncomingHttpHeaders[] = [];
  const site = await serve({
    '/': () =>
      `${PROBE}<iframe src="/probe"></iframe><iframe src="${site.otherUrl}/probe"></iframe>
      <iframe srcdoc="${PROBE}"></iframe><a href="/probe" target="_blank">More</a>`,
    '/probe': (request) => {
      headers.push(request.headers);
      return PROBE;
    },
  });
  const browser = await sharedBrowser();
  const { page } = await visit({ connect: browser, ...options }, site.url, { command: 'click', target: 'More' });
  const pages = page.context().pages();
  await Promise.all(pages.map((each) => each.waitForLoadState()));
  const frames = pages.flatMap((each) => each.frames());
  // biome-ignore lint/suspicious/noExplicitAny: whatever the probe gathered
  const seen = await Promise.all(frames.map((frame) => frame.evaluate<any>('seen')));
  return { page, seen, headers, major: browser.version().split('.')[0] };
}

it.each([
  ['windows', 'Windows NT', 'Win32', 'Windows', 'Direct3D11'],
  ['macos', 'Macintosh', 'MacIntel', 'macOS', 'Metal'],
  ['linux', 'X11; Linux', 'Linux x86_64', 'Linux', 'OpenGL'],
] as const)('presents one %s computer in every frame, tab and request', async (os, token, platform, hint, driver) => {
  const { page, seen, headers, major } = await look({ profile: { seed: 7, os, locale: 'de-DE' } });
  const [main] = seen;
  expect(seen).toEqual(Array(5).fill(main));
  expect(main).toMatchObject({ platform, webdriver: false, locale: 'de-DE', timeZone: 'Europe/Berlin' });
  expect(main.userAgent).toMatch(new RegExp(`${token}.* Chrome/${major}\\.`));
  expect(main.hints).toMatchObject({
    platform: hint,
    brands: expect.arrayContaining([{ brand: 'Chromium', version: major }]),
  });
  expect(main.graphics[1]).toContain(driver);
  expect(JSON.stringify(main)).not.toMatch(/headless|swiftshader/i);

  const sent = {
    'user-agent': main.userAgent,
    'sec-ch-ua-platform': `"${hint}"`,
    'accept-language': expect.stringMatching(/^de-DE/),
  };
  // The browser sends a new tab's first request before anything can change its hints.
  expect(headers).toMatchObject([sent, sent, { ...sent, 'sec-ch-ua-platform': expect.any(String) }]);
  expect(await page.evaluate('innerWidth <= screen.width && innerHeight < screen.height')).toBe(true);
  const latitude = await page.evaluate<number>(
    'new Promise((ok) => navigator.geolocation.getCurrentPosition((at) => ok(at.coords.latitude)))',
  );
  expect(latitude).toBeCloseTo(52.5, 0);
});

it('is off by default, and gives way to context options', async () => {
  expect((await look({})).seen[0]).toMatchObject({ webdriver: true, userAgent: expect.stringContaining('Headless') });
  const { seen } = await look({ profile: true, context: { timezoneId: 'Asia/Seoul' } });
  expect(seen[0]).toMatchObject({ webdriver: false, timeZone: 'Asia/Seoul' });
});

it('draws the same profile from the same seed, and others from others', () => {
  const draw = (seed?: number) => drawProfile({ seed }, 'Mozilla/5.0 (X11) HeadlessChrome/150.0.0.0 Edg/150.0.0.0');
  expect(draw(1)).toEqual(draw(1));
  expect(draw()).not.toEqual(draw());
  expect(new Set([1, 2, 3, 4, 5, 6, 7, 8].map((seed) => draw(seed).script)).size).toBeGreaterThan(3);
  expect(draw(1).context.userAgent).toContain(') Chrome/150.0.0.0 Edg/150');
});
