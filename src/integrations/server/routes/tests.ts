import { z } from 'zod';
import type { Conversation } from '../conversation.ts';
import { type Route, route } from '../route.ts';
import { type SavedTests, testSchema } from '../saved-tests.ts';
import { DONE, done, outlineOf, requiredText, runOutline, unreadable, variables } from '../schemas.ts';

const listed = testSchema.omit({ recording: true, code: true });
const BY_ID = 'expected the id of a generated test; code that is sent is never run';

export function testRoutes(tests: SavedTests, conversation: Conversation): Route[] {
  return [
    route({
      method: 'post',
      path: '/api/tests/generate',
      summary: 'Run a description in a new browser, and save it as a test if it passes',
      input: z.strictObject({
        description: requiredText('what to do and what should happen'),
        url: requiredText('an address').optional().describe('Where to start. By default, where the conversation is'),
        name: requiredText('a name').optional(),
        variables: variables.default({}),
        expect: z.array(requiredText('text')).default([]).describe('Texts that the page must show at the end'),
      }),
      reply: z.object({ test: testSchema, run: runOutline }),
      async handle(given) {
        const { test, run } = await tests.generate({ ...given, url: given.url ?? (await conversation.url()) });
        return { test, run: outlineOf(run) };
      },
    }),
    route({
      method: 'post',
      path: '/api/tests/execute',
      summary: 'Run a saved test in a new browser',
      input: z.strictObject({ id: z.string(BY_ID), variables: variables.optional() }),
      reply: z.object({ passed: z.boolean(), run: runOutline }),
      async handle({ id, variables }) {
        const run = await tests.execute(id, variables);
        return { passed: run.status === 'succeeded', run: outlineOf(run) };
      },
    }),
    route({
      method: 'get',
      path: '/api/tests/list',
      summary: 'The saved tests, newest first',
      reply: z.object({ tests: z.array(listed), unreadable }),
      async handle() {
        const { items, unreadable } = await tests.collection.list();
        return { tests: items.reverse().map((test) => listed.parse(test)), unreadable };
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
      method: 'delete',
      path: '/api/tests/:id',
      summary: 'Delete a test',
      reply: done,
      handle: (_, id) => tests.collection.delete(id).then(() => DONE),
    }),
  ];
}
