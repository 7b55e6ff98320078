import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { AnyCommand } from '../actions/typed-action.ts';
import { TabwrightError } from '../core/errors.ts';
import { aFunction, aLimit } from '../core/options.ts';
import { quote } from '../core/text.ts';
import type { Confirm } from './confirm.ts';
import { isNetworkAddress, matchesOrigin, originList } from './origins.ts';

/**
 * What actions may do. An origin is written as `https://example.com`, `https://*.example.com` (its subdomains),
 * `http://localhost:*` (any port) or `example.com` (any scheme and port).
 */
export interface Policy<Custom extends AnyCommand = never> {
  /** The only origins that pages may reach. By default any, except that a run from a public address stays on public ones. */
  allowedOrigins?: string[];
  /** Origins that may never be reached, whatever the other lists say. */
  blockedOrigins?: string[];
  /** Further origins that images, scripts, styles and data may be read from, but that cannot be opened or posted to. */
  assetOrigins?: string[];
  /** The folders that files may be uploaded from. By default there are none. */
  uploadDirs?: string[];
  /** Where downloads are saved. By default, a new temporary folder. */
  downloadDir?: string;
  /** A larger download is cancelled, and reported as failed. Default 1 GiB. */
  maxDownloadBytes?: number;
  /** Is asked before an action is done. The time that it takes counts against no limit. */
  confirm?: Confirm<Custom>;
  /** Before each action (the default), once for all the actions of a decision, or only when the risk is not `none`. */
  confirmWhen?: 'always' | 'batch' | 'risky';
  /** Finds each action's element and reports what would be done, without doing it. */
  dryRun?: boolean;
}

export const policySchema = z
  .strictObject({
    allowedOrigins: originList.optional(),
    blockedOrigins: originList.optional(),
    assetOrigins: originList.optional(),
    uploadDirs: z.array(z.string()).optional(),
    downloadDir: z.string().optional(),
    maxDownloadBytes: aLimit.optional(),
    confirm: aFunction.optional(),
    confirmWhen: z.enum(['always', 'batch', 'risky']).optional(),
    dryRun: z.boolean().optional(),
  })
  .refine(({ confirm, confirmWhen }) => confirm || !confirmWhen, 'confirmWhen needs a confirm function to ask')
  .refine(
    ({ allowedOrigins, assetOrigins }) => allowedOrigins || !assetOrigins,
    'assetOrigins adds to allowedOrigins; without that list, every origin is allowed already',
  );

export function limitsOrigins({ allowedOrigins, blockedOrigins }: Policy): boolean {
  return Boolean(allowedOrigins || blockedOrigins?.length);
}

/** Why the policy forbids a request, if it does. An asset is anything that a page only reads and does not open. */
export function refusalOf(policy: Policy, address: string, isAsset = false): string | undefined {
  const { allowedOrigins, blockedOrigins = [], assetOrigins = [] } = policy;
  if (!isNetworkAddress(address)) return undefined;
  const { origin } = new URL(address);
  if (matchesOrigin(blockedOrigins, address)) return `${origin} is in policy.blockedOrigins`;
  if (!allowedOrigins || matchesOrigin(allowedOrigins, address)) return undefined;
  if (!matchesOrigin(assetOrigins, address)) return `${origin} is not in policy.allowedOrigins`;
  return isAsset ? undefined : `${origin} is allowed only for assets`;
}

export function checkAddress(url: URL): void {
  if (/^https?:$/.test(url.protocol) || url.href === 'about:blank') return;
  throw new TabwrightError('policy', `Only http and https addresses can be opened, not ${url.protocol}.`);
}

/** The real path of a file that may be uploaded. A relative name is looked for in each of the folders. */
export async function uploadablePath(file: string, { uploadDirs = [] }: Policy): Promise<string> {
  if (!uploadDirs.length)
    throw new TabwrightError('policy', 'Uploads are off. The caller can allow folders with policy.uploadDirs.');
  for (const folder of uploadDirs) {
    for (const candidate of [path.resolve(folder, file), path.resolve(file)]) {
      const [root, real] = await Promise.all([realpath(folder), realpath(candidate)]).catch(() => []);
      if (root && real?.startsWith(path.join(root, path.sep)) && (await stat(real)).isFile()) return real;
    }
  }
  // One message for a missing file and a forbidden one, so that it cannot be used to probe the disk.
  throw new TabwrightError('policy', `${quote(file, 200)} is not a file inside policy.uploadDirs.`);
}
