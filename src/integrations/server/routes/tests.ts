import { z } from 'zod';
import { clip, squash } from '../../../core/text.ts';
import { HttpError } from '../../../http/http-error.ts';
import { acceptedRun, type Route, route } from '../route.ts';
import {
  DONE,
  done,
  outlineOf,
  requiredText,
  runOutline,
  runSummary,
  testFailure,
  unreadable,
  variables,
  waitForRun,
} from '../schemas.ts';
import type { ServiceParts } from '../service-parts.ts';
import { junitReport } from '../tests/junit.ts';
import type { SavedTests } from '../tests/saved-tests.ts';
import { suiteRunSchema } from '../tests/suite-runs.ts';
import { listedTest, testSchema } from '../tests/test-format.ts';

const BY_ID = 'expected the id of a generated test; code that is sent is never run';
const STARTED = 'Unless wait is true, the run has started';

const name = requiredText('a name').optional();
const description = requiredText('what to do and what should happen');
const url = requiredText('an address').optional();
const expect = z.array(requiredText('text')).describe('Texts that the page must show at the end');
const recorded = z.object({ test: testSchema, run: runOutline });

export function testRoutes({ tests, suites, conversation }: ServiceParts): Route[] {
  return [
    route({
      method: 'post',
      path: '/api/tests/generate',
      summary: 'Run a description in a new browser, and save it as a test if it passes',
      input: z.strictObject({
        description,
        url: url.describe('Where to start. By default, where the conversation is'),
        name,
        variables: variables.default({}),
        expect: expect.default([]),
        wait: waitForRun,
      }),
      reply: recorded,
      accepted: STARTED,
      async handle({ wait, ...given }) {
        const { name = clip(squash(given.description), 80), url = await conversation.url() } = given;
        return recordingReply(tests.record({ ...given, name, url }), wait);
      },
    }),
    route({
      method: 'post',
      path: '/api/tests/execute',
      summary: 'Run a saved test in a new browser',
      input: z.strictObject({ id: z.string(BY_ID), variables: variables.optional(), wait: waitForRun }),
      reply: z.object({
        passed: z.boolean(),
        run: runOutline,
        failure: testFailure.omit({ screenshot: true }).optional(),
      }),
      accepted: STARTED,
      async handle({ id, variables, wait }) {
        const started = tests.run(await tests.collection.get(id), variables);
        if (wait !== true) return acceptedRun(started, wait);
        const run = await started.result;
        const failure = run.failure && { ...run.failure, screenshot: undefined };
        return { passed: run.status === 'succeeded', run: outlineOf(run), failure };
      },
    }),
    route({
      method: 'post',
      path: '/api/tests/execute-all',
      summary: 'Run every saved test, oldest first, each in a new browser',
      input: z.strictObject({
        variables: variables.optional().describe('Each test takes those that it has'),
        wait: z.boolean().default(true).describe('Whether to reply only when all have ended'),
      }),
      reply: suiteRunSchema,
      accepted: 'With wait: false, the tests have started',
      async handle({ variables, wait }) {
        const { id, result } = suites.start({ ...(await tests.collection.list()), variables });
        return wait ? result : Response.json({ runId: id }, { status: 202 });
      },
    }),
    route({
      method: 'post',
      path: '/api/tests/stop',
      summary: 'Stop execute-all. The tests that have not ended count as skipped',
      reply: done,
      handle: () => suites.stop('Stopped by the user.').then(() => DONE),
    }),
    route({
      method: 'get',
      path: '/api/tests/junit',
      summary: 'The results of execute-all, as JUnit XML',
      input: z.object({ id: z.string().optional().describe('What execute-all gave. By default, the latest') }),
      reply: 'application/xml',
      async handle({ id }) {
        const suite = await (id === undefined ? suites.latest() : suites.collection.get(id));
        if (!suite) throw new HttpError('not_found', 'There are no results yet. Run all the tests first.');
        return new Response(junitReport(suite), { headers: { 'content-type': 'application/xml; charset=utf-8' } });
      },
    }),
    route({
      method: 'get',
      path: '/api/tests/list',
      summary: 'The saved tests, newest first, and the latest results of execute-all',
      reply: z.object({ tests: z.array(listedTest), unreadable, lastSuite: suiteRunSchema.optional() }),
      async handle() {
        const [{ items, unreadable }, lastSuite] = await Promise.all([tests.collection.list(), suites.latest()]);
        return { tests: items.reverse().map((test) => listedTest.parse(test)), unreadable, lastSuite };
      },
    }),
    route({
      method: 'get',
      path: '/api/tests/:id',
      summary: 'A test, with its recording and its Playwright code',
      reply: testSchema,
      handle: (_, id) => tests.collection.get(id),
    }),
    route({
      method: 'post',
      path: '/api/tests/:id',
      summary: 'Rename a test, or change what it expects',
      input: z.strictObject({ name, expect: expect.optional() }),
      reply: testSchema,
      handle: (changes, id) => tests.edit(id, changes),
    }),
    route({
      method: 'delete',
      path: '/api/tests/:id',
      summary: 'Delete a test',
      reply: done,
      handle: (_, id) => tests.delete(id).then(() => DONE),
    }),
    route({
      method: 'post',
      path: '/api/tests/:id/record',
      summary: 'Record a test again, with any changes. It is replaced only if that run passes',
      input: z.strictObject({
        description: description.optional(),
        url,
        name,
        variables: variables.optional(),
        expect: expect.optional(),
        wait: waitForRun,
      }),
      reply: recorded,
      accepted: STARTED,
      async handle({ wait, ...changes }, id) {
        const earlier = await tests.collection.get(id);
        const { name, description, url, variables, expect } = { ...earlier, ...changes };
        return recordingReply(tests.record({ name, description, url, variables, expect }, earlier), wait);
      },
    }),
    route({
      method: 'get',
      path: '/api/tests/:id/runs',
      summary: "A test's runs, newest first",
      reply: z.object({ runs: z.array(runSummary) }),
      handle: async (_, id) => ({ runs: await tests.runsOf(await tests.collection.get(id)) }),
    }),
  ];
}

async function recordingReply(
  started: ReturnType<SavedTests['record']>,
  wait: z.output<typeof waitForRun>,
): Promise<z.output<typeof recorded> | Response> {
  if (wait !== true) return acceptedRun(started, wait);
  const { test, run } = await started.result;
  return { test, run: outlineOf(run) };
}
