// A user's Playwright project, with the built package in its node_modules.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ROOT } from '../package/consumer.ts';
import { executablePath } from '../support/browser.ts';

const CLI = createRequire(import.meta.url).resolve('@playwright/test/cli');

export interface ReportedStep {
  title: string;
  line?: number;
  failed: boolean;
  steps: ReportedStep[];
}

/** The last try of a test. */
export interface Outcome {
  status: string;
  error: string;
  annotations: string[];
  attachments: Array<{ name: string; text?: string }>;
  steps: ReportedStep[];
}

/** A copy of `source`, inside the checkout, where the package's own dependencies can be found. */
export function copyProject(source: string) {
  mkdirSync(path.join(ROOT, '.cache'), { recursive: true });
  const folder = mkdtempSync(path.join(ROOT, '.cache/project-'));
  cpSync(source, folder, { recursive: true });
  for (const file of ['dist', 'package.json'])
    cpSync(path.join(ROOT, file), path.join(folder, 'node_modules/tabwright', file), { recursive: true });

  /** Runs its tests, with no model and no CI unless `env` says so, and gives their outcomes by title. */
  async function run(env: Record<string, string>, ...flags: string[]): Promise<Record<string, Outcome>> {
    const OUTCOMES = path.join(folder, 'outcomes.json');
    const args = [CLI, 'test', '--workers=1', `--reporter=${import.meta.dirname}/reporter.js`, ...flags];
    const blank = { CI: '', ANTHROPIC_API_KEY: '', TABWRIGHT_MODEL: undefined, TABWRIGHT_BROWSER: executablePath };
    rmSync(OUTCOMES, { force: true });
    const printed = await new Promise<string>((done) =>
      execFile(
        process.execPath,
        args,
        { cwd: folder, env: { ...process.env, ...blank, OUTCOMES, ...env } },
        (_, out, err) => done(out + err),
      ),
    );
    const { outcomes, errors } = JSON.parse(readFileSync(OUTCOMES, 'utf8'), (_, value) =>
      typeof value === 'string' ? stripVTControlCharacters(value) : value,
    );
    if (errors.length) throw new Error(errors.join('\n') + printed);
    return outcomes;
  }
  return { folder, run, remove: () => rmSync(folder, { recursive: true }) };
}

/** The errors of the tests that did not pass, by title. */
export function failuresIn(outcomes: Record<string, Outcome>): Record<string, string> {
  const failed = Object.entries(outcomes).filter(([, { status }]) => status !== 'passed');
  return Object.fromEntries(failed.map(([title, { error }]) => [title, error]));
}
