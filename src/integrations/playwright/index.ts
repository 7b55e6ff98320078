export { expect } from '@playwright/test';
export { type AgentFixtures, test } from './fixture.ts';
export type { TestAgentOptions } from './test-agent.ts';
