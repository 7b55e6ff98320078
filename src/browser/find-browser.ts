import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { ConfigError } from '../core/errors.ts';

const COMMANDS = [
  'google-chrome',
  'google-chrome-stable',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'microsoft-edge-stable',
];
const HEADLESS_SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge'];
const WINDOWS_FILES = [
  'Google/Chrome/Application/chrome.exe',
  'Chromium/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
];

/**
 * The browser to launch: the option, then `TABWRIGHT_BROWSER`, then Playwright's own, then one on the system. A headless
 * shell opens a context in half the time of a full browser, so it comes first where `shellWillDo`.
 */
export function findBrowser(option: string | undefined, playwrights: string, shellWillDo = false): string {
  const named = option ?? (process.env.TABWRIGHT_BROWSER || undefined);
  if (named !== undefined) {
    const found = [named, ...onPath(named)].find(isProgram);
    if (found) return found;
    const setting = option === undefined ? 'TABWRIGHT_BROWSER' : 'executablePath';
    throw new ConfigError(
      `There is no browser at "${named}". Point ${setting} at Chrome, Chromium or Edge, or leave it out to have one found; "npx playwright-core install chromium" installs one.`,
    );
  }
  const commands = shellWillDo ? [...HEADLESS_SHELLS, ...COMMANDS] : COMMANDS;
  const found = [playwrights, ...commands.flatMap(onPath), ...installed()].find(isProgram);
  if (found) return found;
  throw new ConfigError(
    'No browser was found. Run "npx playwright-core install chromium", or install Chrome, Chromium or Edge, or set TABWRIGHT_BROWSER to the path of one.',
  );
}

function onPath(command: string): string[] {
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter(Boolean)
    .map((folder) => path.join(folder, command));
}

function installed(): string[] {
  if (process.platform === 'darwin') return MAC_APPS.map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);
  const roots = [process.env.PROGRAMFILES, process.env['PROGRAMFILES(X86)'], process.env.LOCALAPPDATA];
  return roots.flatMap((root) => (root ? WINDOWS_FILES.map((file) => path.join(root, file)) : []));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
