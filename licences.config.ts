// Code that is bundled into dist travels with its licence.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Metafile, Plugin } from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const bundled = new Set<string>();

export function noteBundled(metafile: Metafile | undefined): void {
  for (const { inputs } of Object.values(metafile?.outputs ?? {}))
    for (const file of Object.keys(inputs)) {
      const folder = PACKAGE_FOLDER.exec(file)?.[0];
      if (folder) bundled.add(folder);
    }
}

export const licencesPlugin: Plugin = {
  name: 'licences',
  setup: (bundler) => bundler.onEnd(({ metafile }) => noteBundled(metafile)),
};

export async function writeLicences(): Promise<void> {
  const notices = [...bundled].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(path.join(folder, file), 'utf8').trim());
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', `${notices.sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
