import { fileURLToPath } from 'node:url';
import { defineConfig, mergeConfig } from 'vitest/config';
import { INLINE, inline } from './inline.config.ts';

const here = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

export const common = defineConfig({
  plugins: [{ name: 'inline', enforce: 'pre', load: (id) => (INLINE.test(id) ? inline(id) : undefined) }],
  resolve: {
    alias: [
      { find: /^tabwright$/, replacement: here('src/index.ts') },
      { find: /^tabwright\/(mcp|server|queue)$/, replacement: here('src/integrations/$1/index.ts') },
      { find: /^tabwright\/(\w+)$/, replacement: here('src/$1/index.ts') },
    ],
  },
  test: {
    setupFiles: here('test/support/setup.ts'),
    exclude: ['**/node_modules/**'],
    // One more than two cores, since a test spends much of its time waiting for the browser.
    maxWorkers: 3,
    // A test that needs its second try is marked in the report, and is a bug to fix.
    retry: process.env.CI ? 1 : 0,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 15_000 } },
  },
});

/** These replace modules, clocks or globals, or look at the process itself. The rest share a few processes. */
const ISOLATED = [
  'providers/errors',
  'resume/pausing',
  'safety/approval',
  'safety/every-path',
  'browser/process',
  'telemetry/telemetry',
].map((name) => `test/${name}.test.ts`);

/** Installs, packaging, the local model and dataset generation. */
const FULL = 'test/**/*.full.test.ts';

/** The loop and its parts, which `npm test` runs. What is built on them takes several times as long. */
const PARTS =
  'test/{actions,agent,checkpoint,executor,formats,inference,package,perception,providers,recovery,report,store}/*.test.ts';

export default defineConfig({
  test: {
    maxWorkers: common.test?.maxWorkers,
    projects: [
      { name: 'parts', include: [PARTS], exclude: [...ISOLATED, FULL], isolate: false },
      { name: 'system', include: ['test/**/*.test.ts'], exclude: [PARTS, ...ISOLATED, FULL], isolate: false },
      { name: 'isolated', include: ISOLATED },
      { name: 'full', include: [FULL] },
    ].map((test) => mergeConfig(common, { test })),
  },
});
