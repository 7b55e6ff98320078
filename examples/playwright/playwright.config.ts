import { defineConfig } from '@playwright/test';
import type { AgentFixtures } from 'tabwright/playwright';

const port = process.env.PORT ?? '4310';
const baseURL = `http://127.0.0.1:${port}`;

export default defineConfig<AgentFixtures>({
  testDir: 'tests',
  fullyParallel: true,
  webServer: { command: 'node shop.js', url: baseURL, env: { PORT: port } },
  use: {
    baseURL,
    trace: 'retain-on-failure',
    // Unset, Playwright uses the Chromium that it has installed.
    launchOptions: { executablePath: process.env.TABWRIGHT_BROWSER },
    // It is only asked while recording. Without its key, the recordings still replay.
    agentOptions: { model: process.env.TABWRIGHT_MODEL ?? 'anthropic/claude-sonnet-5-6' },
  },
});
