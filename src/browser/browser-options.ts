import type { Browser, BrowserContextOptions, LaunchOptions } from 'playwright-core';
import { z } from 'zod';
import { hasMethod } from '../core/options.ts';
import { type ProfileOptions, profileOptions } from './profile.ts';
import { type ProxyServer, proxyList } from './proxy.ts';

/** Playwright's launch options, and what the agent's session should be like. Headless by default. */
export interface BrowserOptions extends Omit<LaunchOptions, 'proxy' | 'firefoxUserPrefs'> {
  /** A running `Browser`, or the endpoint of a remote one, to use instead of launching. */
  connect?: Browser | string;
  /** HTTP headers for the connection to an endpoint, such as a hosted browser's key. Pages are not sent them. */
  headers?: Record<string, string>;
  /** A file that keeps cookies and storage. It is read if it exists, and written after each run and on closing. */
  storageState?: string;
  /** A folder for a persistent browser profile, which one browser can use at a time. */
  userDataDir?: string;
  /** A proxy; or a list, of which each new session takes the next. */
  proxy?: ProxyServer | ProxyServer[];
  /** Presents the browser as an ordinary desktop one. Off by default; for sites that you may automate. */
  profile?: boolean | ProfileOptions;
  /** By default on wherever it can start. `true` insists on it. */
  chromiumSandbox?: boolean;
  /** Playwright's options for the context that the agent works in. They take precedence over `profile`. */
  context?: BrowserContextOptions;
}

/** Options to launch with, a running `Browser`, or the endpoint of a remote one (CDP or a Playwright server). */
export type BrowserSource = BrowserOptions | Browser | string;

export function optionsOf(source: BrowserSource = {}): BrowserOptions {
  return isRunning(source) ? { connect: source } : source;
}

function isRunning(source: unknown): source is Browser | string {
  return typeof source === 'string' || hasMethod(source, 'newContext');
}

function isEndpoint(address: string): boolean {
  return URL.canParse(address) && /^(http|ws)s?:$/.test(new URL(address).protocol);
}

const aPath = z.string('expected a path').min(1, 'expected a path');
const milliseconds = z.number().min(0);

const launchOptions = z.object({
  headless: z.boolean(),
  executablePath: aPath,
  channel: z.string(),
  args: z.array(z.string()),
  ignoreDefaultArgs: z.union([z.boolean(), z.array(z.string())], 'expected a boolean or a list of arguments'),
  chromiumSandbox: z.boolean(),
  env: z.custom((value) => typeof value === 'object', 'expected an object'),
  timeout: milliseconds,
  slowMo: milliseconds,
  artifactsDir: aPath,
  downloadsPath: aPath,
  tracesDir: aPath,
  handleSIGHUP: z.boolean(),
  handleSIGINT: z.boolean(),
  handleSIGTERM: z.boolean(),
  logger: z.unknown(),
  userDataDir: aPath,
});

// Playwright checks the values of these, but passes over a name that it does not know.
const CONTEXT_OPTIONS = `acceptDownloads baseURL bypassCSP clientCertificates colorScheme contrast defaultBrowserType
  deviceScaleFactor extraHTTPHeaders forcedColors geolocation hasTouch httpCredentials ignoreHTTPSErrors isMobile
  javaScriptEnabled locale locateOnlyVisible logger offline permissions proxy recordHar recordVideo reducedMotion screen
  serviceWorkers storageState strictSelectors timezoneId userAgent viewport`.split(/\s+/);

/** Checks what `optionsOf` gives. */
export const browserOptions = z
  .strictObject(
    {
      ...launchOptions.shape,
      connect: z
        .custom(isRunning, 'expected a Browser or an endpoint')
        .refine(
          (source) => typeof source !== 'string' || isEndpoint(source),
          'an endpoint starts with http:// or ws://; for a path, pass { executablePath }',
        ),
      headers: z.record(
        z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
        z.string().regex(/^[\t -~]*$/, 'expected ASCII text on one line'),
      ),
      storageState: z.string('expected the path of a file; a state object goes in context.storageState').min(1),
      proxy: proxyList,
      profile: profileOptions,
      context: z.strictObject(Object.fromEntries(CONTEXT_OPTIONS.map((name) => [name, z.unknown().optional()]))),
    },
    {
      error: ({ code }) => (code === 'invalid_type' ? 'expected launch options, a Browser or an endpoint' : undefined),
    },
  )
  .partial()
  .superRefine((options, check) => {
    const { connect, headers, userDataDir, storageState, proxy, context } = options;
    const refuse = (message: string): void => check.addIssue({ code: 'custom', message });
    const forLaunch = Object.entries(options).find(
      ([name, value]) => name in launchOptions.shape && value !== undefined,
    );
    if (connect && forLaunch)
      refuse(`${forLaunch[0]} is for a browser that is launched; leave out either it or connect`);
    if ([userDataDir, storageState, context?.storageState].filter(Boolean).length > 1)
      refuse('userDataDir, storageState and context.storageState each hold the logins; give only one');
    if (headers && typeof connect !== 'string')
      refuse('headers are for the endpoint in connect; those for pages go in context.extraHTTPHeaders');
    if (proxy && context?.proxy) refuse('give proxy or context.proxy, not both');
  });
