// Here 'tabwright' names the packed and installed library, as it would in a user's project.
import path from 'node:path';
import { defineConfig } from 'vitest/config';
import { scratch } from '../package/consumer.ts';

const INSTALLED = /^(tabwright|playwright-core|zod)(\/|$)/;
const project = scratch();

export default defineConfig({
  plugins: [
    {
      name: 'installed',
      enforce: 'pre',
      resolveId(id) {
        return INSTALLED.test(id) ? this.resolve(id, path.join(project, 'package.json')) : undefined;
      },
    },
  ],
  test: {
    include: ['test/apps/*.check.ts'],
    globalSetup: 'test/apps/install.ts',
    setupFiles: 'test/support/setup.ts',
    provide: { project },
    maxWorkers: 1,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
