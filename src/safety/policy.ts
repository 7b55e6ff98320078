import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { TabwrightError } from '../core/errors.ts';
import { quote } from '../core/text.ts';

/** What actions may do. */
export interface Policy {
  /** The folders that files may be uploaded from. By default there are none. */
  uploadDirs?: string[];
  /** Where downloads are saved. By default, a new temporary folder. */
  downloadDir?: string;
}

export const policySchema = z.strictObject({
  uploadDirs: z.array(z.string()).optional(),
  downloadDir: z.string().optional(),
});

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
