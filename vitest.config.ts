import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { INLINE, inline } from './inline.config.ts';

const source = (file: string): string => fileURLToPath(new URL(`src/${file}`, import.meta.url));

export default defineConfig({
  plugins: [{ name: 'inline', enforce: 'pre', load: (id) => (INLINE.test(id) ? inline(id) : undefined) }],
  resolve: {
    alias: [
      { find: /^tabwright$/, replacement: source('index.ts') },
      { find: /^tabwright\/(\w+)$/, replacement: source('$1/index.ts') },
    ],
  },
  test: {
    include: ['test/**/*.test.ts'],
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
