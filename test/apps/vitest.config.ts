import { defineConfig } from 'vitest/config';
import main from '../../vitest.config.ts';

export default defineConfig({
  ...main,
  test: { ...main.test, include: ['test/apps/*.check.ts'], testTimeout: 180_000, hookTimeout: 180_000 },
});
