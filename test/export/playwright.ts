// Runs exported tests under the real Playwright test runner.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { PlaywrightTestConfig } from '@playwright/test';
import type { JSONReport } from '@playwright/test/reporter';

/** Inside the project, where `@playwright/test` can be imported. */
const SCRATCH = path.join(import.meta.dirname, '../../.cache');
const CLI = createRequire(import.meta.url).resolve('@playwright/test/cli');

export interface Verdict {
  name: string;
  project: string;
  status: string | undefined;
  error: string;
}

/** `sources` are by name. */
export async function runPlaywright(
  sources: Record<string, string>,
  config: PlaywrightTestConfig,
  env: Record<string, string> = {},
): Promise<Verdict[]> {
  await mkdir(SCRATCH, { recursive: true });
  const dir = await mkdtemp(path.join(SCRATCH, 'export-'));
  const outputFile = path.join(dir, 'report.json');
  try {
    const settings = { testDir: '.', outputDir: 'out', workers: 1, reporter: [['json', { outputFile }]], ...config };
    await writeFile(path.join(dir, 'playwright.config.js'), `export default ${JSON.stringify(settings)};`);
    for (const [name, source] of Object.entries(sources)) await writeFile(path.join(dir, `${name}.spec.ts`), source);
    // A test that fails is a result, not an error.
    await new Promise((done) =>
      execFile(process.execPath, [CLI, 'test'], { cwd: dir, env: { ...process.env, ...env } }, done),
    );
    const { suites, errors }: JSONReport = JSON.parse(await readFile(outputFile, 'utf8'));
    if (errors.length) throw new Error(errors.map(({ message }) => message).join('\n'));
    return suites.flatMap(({ file, specs }) =>
      specs
        .flatMap(({ tests }) => tests)
        .map(({ projectName, results: [result] }) => ({
          name: file.replace('.spec.ts', ''),
          project: projectName,
          status: result?.status,
          error: stripVTControlCharacters(result?.errors.map(({ message }) => message).join('\n') ?? ''),
        })),
    );
  } finally {
    await rm(dir, { recursive: true });
  }
}
