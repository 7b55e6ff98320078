import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The `node_modules` of a folder beside this file, whose packages are installed on first use. */
export function installed(name: 'app' | 'runtime'): URL {
  const folder = new URL(`${name}/`, import.meta.url);
  // npm writes this file last, so an install that was interrupted is made again.
  if (!existsSync(new URL('node_modules/.package-lock.json', folder))) {
    const cwd = fileURLToPath(folder);
    const command = 'npm install --no-save --ignore-scripts --no-audit --no-fund --loglevel=error';
    console.error(`Installing the packages of ${cwd}`);
    if (spawnSync(command, { cwd, shell: true, stdio: ['ignore', 2, 2] }).status !== 0)
      throw new Error(`The packages could not be installed. Run "${command}" in ${cwd}, then try again.`);
  }
  return new URL('node_modules/', folder);
}
