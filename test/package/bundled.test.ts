// The recipe of docs/deployment.md, on the built package.
import { execFile } from 'node:child_process';
import { mkdir, symlink } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { loadError } from '../../src/core/load-error.ts';
import { scratch } from '../browser/fixtures.ts';
import { ESM_TASK, ROOT } from './consumer.ts';

/** Bundles an application, installs `beside` where it is deployed, and gives what it prints. */
async function deploy(external: string[], beside: Record<string, string>) {
  const out = await scratch();
  const outfile = path.join(out, 'app.mjs');
  const stdin = { contents: ESM_TASK, resolveDir: ROOT };
  await build({ stdin, outfile, external, bundle: true, platform: 'node', format: 'esm', logLevel: 'silent' });
  await mkdir(path.join(out, 'node_modules'));
  for (const [name, folder] of Object.entries(beside)) await symlink(folder, path.join(out, 'node_modules', name));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [outfile]).catch((failure) => failure);
  return stdout + stderr;
}

const PLAYWRIGHT = { 'playwright-core': path.join(ROOT, 'node_modules/playwright-core') };

test('an application that leaves both packages out of its bundle does a task with a script', async () => {
  expect(await deploy(['tabwright', 'playwright-core'], { tabwright: ROOT, ...PLAYWRIGHT })).toBe(
    'Thank you, reader\n',
  );
});

test('one that bundles playwright-core is told why that does not load, and not to install it', async () => {
  const printed = await deploy(['tabwright/testing', 'chromium-bidi', 'electron'], { tabwright: ROOT, ...PLAYWRIGHT });
  expect(printed).toMatch(/playwright-core is there but could not be loaded: \w.*bundle/);
  expect(printed).not.toContain('npm install playwright-core');
});

test('only a package that is missing is to be installed', async () => {
  const name = 'not-installed';
  const cause = new Error(`Cannot find package '${name}' imported from /app/main.js`);
  expect(loadError(cause, [name, 'other'], 'Needed.').message).toContain('npm install not-installed other');
  expect(loadError(cause, ['other'], 'Needed.').message).toContain(`could not be loaded: ${cause.message}`);
});
