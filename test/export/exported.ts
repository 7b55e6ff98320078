import type { PlaywrightTestOptions } from '@playwright/test';
import { type Run, toPlaywrightTest } from 'tabwright';
import { expect } from 'vitest';
import { executablePath } from '../support/browser.ts';
import { runPlaywright } from './playwright.ts';

/** The run as a test, of which nothing may be left out. */
export function exported(run: Run): string {
  return toPlaywrightTest(run, { onProblem: expect.unreachable });
}

/** What cannot be exported of a run. */
export function problemsOf(run: Run): string[] {
  const problems: string[] = [];
  toPlaywrightTest(run, { onProblem: (problem) => problems.push(problem) });
  return problems;
}

/** Runs tests under the Playwright runner, `times` in a row. `sources` are by name. */
export async function expectToPass(
  sources: Record<string, string>,
  {
    times = 2,
    storageState,
    env,
  }: { times?: number; env?: Record<string, string> } & Partial<Pick<PlaywrightTestOptions, 'storageState'>> = {},
) {
  const use = { storageState, actionTimeout: 20_000, launchOptions: { executablePath } };
  const config = { repeatEach: times, timeout: 90_000, expect: { timeout: 20_000 }, use };
  const verdicts = await runPlaywright(sources, config, env);
  const failures = verdicts.filter(({ status }) => status !== 'passed');
  expect(failures.map(({ name, error }) => `${error}\n${sources[name].split('\n});')[0]}`)).toEqual([]);
  expect(verdicts).toHaveLength(times * Object.keys(sources).length);
}
