import { createRequire } from 'node:module';

/** The version of a package, as installed beside this one; of Tabwright itself by default. */
export function packageVersion(name = 'tabwright'): string {
  return createRequire(import.meta.url)(`${name}/package.json`).version;
}
