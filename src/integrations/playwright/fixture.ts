import { test as base, type TestInfo } from '@playwright/test';
import type { Agent } from '../../agent/agent.ts';
import type { Run } from '../../core/run.ts';
import { runReport } from '../../report/run-report.ts';
import { RecordingFile } from './recording-file.ts';
import { createTestAgent, type TestAgentOptions } from './test-agent.ts';

/** What `test` adds to Playwright's own fixtures. */
export interface AgentFixtures {
  /** An agent on the test's page. */
  agent: Agent;
  /** Set it with `use` in the configuration, or with `test.use`. */
  agentOptions: TestAgentOptions;
}

/** Playwright's `test`, with an `agent` whose calls are recorded beside the spec and replayed with no model. */
export const test = base.extend<AgentFixtures>({
  agentOptions: [{}, { option: true }],

  agent: async ({ page, baseURL, agentOptions }, use, testInfo) => {
    const file = await RecordingFile.open(testInfo);
    const agent = createTestAgent(agentOptions, { page, baseURL, testInfo, file });
    const runs: Run[] = [];
    agent.on('run:end', ({ run }) => runs.push(run));
    await use(agent);
    await agent.close();

    if (testInfo.status !== 'passed') await attachReports(runs, testInfo);
    // A test that expects a call to fail must not pass for want of a recording.
    if (testInfo.status === 'passed' && file.miss) throw file.miss;
    if (testInfo.status === testInfo.expectedStatus && testInfo.status !== 'skipped') await file.save();
  },
});

/** Of each run that failed, and of the last, which left the page as the test then found it. */
async function attachReports(runs: Run[], testInfo: TestInfo): Promise<void> {
  for (const run of runs.filter((each) => each.status !== 'succeeded' || each === runs.at(-1)))
    await testInfo.attach('run-report.html', { body: runReport(run), contentType: 'text/html' });
}
