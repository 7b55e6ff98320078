// One ordinary desktop computer for the browser to present, in place of a headless one.
import type { Browser, BrowserContextOptions } from 'playwright-core';
import { z } from 'zod';
import { aSeed, Random } from '../core/random.ts';
import { CITIES, SCREENS, SYSTEMS } from './devices.ts';
import type { Device } from './in-page/device.ts';
import deviceSource from './in-page/device.ts?page';

export interface ProfileOptions {
  /** The same seed gives the same profile. By default, a saved login keeps its profile and any other session gets a new one. */
  seed?: number | string;
  /** By default this machine's, which its fonts and keyboard shortcuts match. */
  os?: keyof typeof SYSTEMS;
  /** The language, and the country of the time zone and position. Default `en-US`. */
  locale?: keyof typeof CITIES;
}

export const profileOptions: z.ZodType = z.preprocess(
  (given) => (typeof given === 'boolean' ? {} : given),
  z.strictObject(
    {
      seed: aSeed.optional(),
      os: z.enum(Object.keys(SYSTEMS)).optional(),
      locale: z.enum(Object.keys(CITIES)).optional(),
    },
    { error: ({ code }) => (code === 'invalid_type' ? 'expected true, or { seed, os, locale }' : undefined) },
  ),
);

export interface Profile {
  /** What the browser can emulate. Playwright derives the client hints from the user agent. */
  context: BrowserContextOptions;
  /** The rest, to be run first in every document. */
  script: string;
}

/** `userAgent` is the browser's own, whose make and version are kept, since pages can tell them by its features. */
export function drawProfile({ seed, os = hostSystem(), locale = 'en-US' }: ProfileOptions, userAgent: string): Profile {
  const random = new Random(seed);
  const { token, platform, bars, machines } = SYSTEMS[os];
  const [cores, vendor, card] = random.pick(machines);
  const screen = random.pick(SCREENS);
  const [timezoneId, latitude, longitude] = random.pick(CITIES[locale]);
  const near = (degrees: number): number => Number((degrees + random.between(-0.02, 0.02)).toFixed(5));
  const device: Device = {
    navigator: { platform, hardwareConcurrency: cores, deviceMemory: 8, webdriver: false },
    screen: { ...screen, availWidth: screen.width, availHeight: screen.height },
    graphics: { vendor: `Google Inc. (${vendor})`, renderer: `ANGLE (${vendor}, ${card})` },
  };
  return {
    context: {
      userAgent: userAgent.replace(/\(.*?\)/, `(${token})`).replace('HeadlessChrome', 'Chrome'),
      locale,
      timezoneId,
      geolocation: { latitude: near(latitude), longitude: near(longitude), accuracy: 50 },
      permissions: ['geolocation'],
      screen,
      viewport: { width: screen.width, height: screen.height - bars },
    },
    script: `${deviceSource}.present(${JSON.stringify(device)})`,
  };
}

export async function userAgentOf(browser: Browser): Promise<string> {
  const cdp = await browser.newBrowserCDPSession();
  const { userAgent } = await cdp.send('Browser.getVersion');
  await cdp.detach();
  return userAgent;
}

function hostSystem(): keyof typeof SYSTEMS {
  return process.platform === 'win32' ? 'windows' : process.platform === 'darwin' ? 'macos' : 'linux';
}
