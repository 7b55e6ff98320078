// Gets hold of a running browser, or says why there is none.
import type { Browser, BrowserType, LaunchOptions } from 'playwright-core';
import { ConfigError, causeOf, messageOf } from '../core/errors.ts';
import { loadError } from '../core/load-error.ts';
import { findBrowser } from './find-browser.ts';

export interface Launch extends LaunchOptions {
  /** A headless shell will not do: it names itself to pages, and keeps no profile as a full browser does. */
  full?: boolean;
}

const SANDBOX_FAILURE = /sandboxing failed|usable sandbox|SUID sandbox|new namespace|zygote_host|sandbox\/linux/i;

/** Playwright would close the browser at a signal, under an application that is letting its runs finish. */
const LEAVE_SIGNALS = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };

/** Browsers whose sandbox has failed to start in this process. */
const unsandboxed = new Set<string | undefined>();

/**
 * Finds a browser and has `start` launch it, in its sandbox if that works. Playwright talks to it through a pipe, and
 * Chromium quits when that closes, so it ends with this process however that ends.
 */
export async function launch<Started>(
  options: Launch,
  start: (chromium: BrowserType, options: LaunchOptions) => Promise<Started>,
): Promise<Started> {
  const { full, ...given } = options;
  const chromium = await driver();
  const executablePath = options.channel
    ? options.executablePath
    : findBrowser(options.executablePath, chromium.executablePath(), !full && options.headless !== false);
  const name = executablePath ?? options.channel;
  // Chromium refuses to run its sandbox as root.
  const chromiumSandbox = options.chromiumSandbox ?? (process.getuid?.() !== 0 && !unsandboxed.has(name));
  try {
    return await start(chromium, { ...LEAVE_SIGNALS, ...given, executablePath, chromiumSandbox });
  } catch (cause) {
    if (!chromiumSandbox || options.chromiumSandbox || !SANDBOX_FAILURE.test(messageOf(cause)))
      throw new ConfigError(`The browser ${name} did not start (${causeOf(cause)}). ${fixFor(cause, options)}`, {
        cause,
      });
    if (!unsandboxed.has(name))
      process.emitWarning(
        `The sandbox of ${name} cannot start on this system, so it runs without. Allow unprivileged user namespaces, or pass chromiumSandbox: false.`,
        { code: 'TABWRIGHT_NO_SANDBOX' },
      );
    unsandboxed.add(name);
    return launch(options, start);
  }
}

function fixFor(error: unknown, { headless, chromiumSandbox }: LaunchOptions): string {
  const log = messageOf(error);
  if (/ProcessSingleton|already in use|appears to be in use/.test(log))
    return 'Another browser is using its userDataDir: close that one, or give each agent a folder of its own.';
  if (chromiumSandbox && SANDBOX_FAILURE.test(log))
    return 'Its sandbox cannot run here: run as a user other than root with user namespaces allowed, or leave chromiumSandbox out.';
  if (headless === false && process.platform === 'linux' && !process.env.DISPLAY)
    return 'There is no display: leave "headless" on, or run under xvfb-run.';
  // An error with no log of a launch is Playwright's objection to an option.
  if (!/<launching>|Browser logs|not found|Failed to launch/i.test(log)) return 'Check the browser options.';
  return 'Check that it starts by hand; "npx playwright-core install --with-deps chromium" installs one with its libraries.';
}

/** Connects over CDP or to a Playwright server, whichever is at `endpoint`. Closing the result only disconnects. */
export async function connect(endpoint: string, headers?: Record<string, string>): Promise<Browser> {
  const { protocol, pathname, origin } = new URL(endpoint);
  const chromium = await driver();
  // Playwright's defaults would change the downloads and the colour scheme of a person's own tabs.
  const overCdp = (): Promise<Browser> => chromium.connectOverCDP(endpoint, { headers, noDefaults: true });
  const isCdp = protocol.startsWith('http') || pathname.startsWith('/devtools/');
  try {
    return await (isCdp ? overCdp() : chromium.connect(endpoint, { headers, timeout: 10_000 }).catch(overCdp));
  } catch (error) {
    // A hosted browser's address often holds a token, so only the origin is named, and the cause is left behind.
    const cause = causeOf(error).replace(/\b(?:http|ws)s?:\/\/\S+/g, origin);
    if (/\b40[13] (Unauthorized|Forbidden)|status 40[13]\b/.test(messageOf(error)))
      throw new ConfigError(`The browser at ${origin} refused the connection. Check its token, or the headers.`);
    throw new ConfigError(
      `No browser answers at ${origin} (${cause}). Start one with --remote-debugging-port, or a Playwright server, and pass its address.`,
    );
  }
}

async function driver(): Promise<BrowserType> {
  try {
    return (await import('playwright-core')).chromium;
  } catch (cause) {
    throw loadError(cause, ['playwright-core'], 'Tabwright needs its peer playwright-core.');
  }
}
