// A test is data: a goal, and the recording of a run that reached it. Its Playwright code is for export, and never run.
import { z } from 'zod';
import { recordingFormat } from '../../../replay/recording-format.ts';
import type { Format } from '../../../store/records.ts';
import { variables } from '../schemas.ts';

export const testSchema = z.object({
  version: z.literal([1, 2]),
  id: z.string(),
  createdAt: z.string(),
  name: z.string(),
  description: z.string(),
  url: z.string().optional(),
  variables,
  expect: z.array(z.string()),
  recording: recordingFormat.schema.optional(),
  onlyLooks: z.boolean().optional().describe('It changes nothing on its page, so `expect` can be the whole test'),
  needsModel: z.string().optional().describe('Why a model has to run it each time'),
  code: z.string().describe('A @playwright/test file that does the same'),
  lastResult: z.object({ passed: z.boolean(), runId: z.string(), at: z.string() }).optional(),
});
export type Test = z.output<typeof testSchema>;

export const listedTest = testSchema.omit({ recording: true, code: true });
export type ListedTest = z.output<typeof listedTest>;

/** What a person says of a test. */
export type TestDescription = Pick<Test, 'name' | 'description' | 'url' | 'variables' | 'expect'>;

/** Version 1 said that a test only looks in these words alone. */
const ONLY_LOOKS = 'it did nothing but look';

export const testFormat: Format<Test> = {
  name: 'test',
  version: 2,
  schema: testSchema,
  migrate: (test) => withModelNeed({ ...test, version: 2, onlyLooks: test.needsModel === ONLY_LOOKS }),
};

/** A test that only looks needs a model for as long as it expects no text. */
export function withModelNeed(test: Test): Test {
  return test.onlyLooks ? { ...test, needsModel: test.expect.length ? undefined : ONLY_LOOKS } : test;
}
