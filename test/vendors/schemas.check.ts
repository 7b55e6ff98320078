import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { ConfigError, createAgent, defineAction } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import * as v from 'valibot';
import { expect, it } from 'vitest';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod-3';
import { z as z3v4 } from 'zod-3/v4';
import { open } from '../support/browser.ts';

const ABOUT = 'before tax';
const isEven = (total) => total % 2 === 0;

/** Each has a description and a check that JSON Schema cannot say. */
const SCHEMAS = {
  'zod/mini': mini.object({
    rows: mini.array(mini.string()),
    total: mini.number().check(mini.refine(isEven), mini.describe(ABOUT)),
  }),
  'zod/v4 of zod 3.25': z3v4.object({
    rows: z3v4.array(z3v4.string()),
    total: z3v4.number().refine(isEven).describe(ABOUT),
  }),
  valibot: toStandardJsonSchema(
    v.object({
      rows: v.array(v.string()),
      total: v.pipe(v.number(), v.description(ABOUT), v.transform(Number), v.check(isEven)),
    }),
  ),
  arktype: type({
    rows: 'string[]',
    total: type('number')
      .describe(ABOUT)
      .pipe((total, context) => (isEven(total) ? total : context.error('even'))),
  }),
};

it.each(Object.entries(SCHEMAS))('%s shapes an output and an extraction', async (_, schema) => {
  const { page } = await open('<ul><li>Ash<li>Oak</ul><p>Total 4</p>');
  const answer = { rows: ['Ash', 'Oak'], total: 4 };
  const finish = (output) => ({ command: 'finish', status: 'succeeded', message: '', output });
  const model = scriptedModel([finish({ ...answer, total: 3 }), finish(answer), JSON.stringify(answer)]);
  await using agent = createAgent({ model, page });
  expect((await agent.run('Add up', { output: schema })).output).toEqual(answer);
  expect(model.requests[1].text).toMatch(/does not fit its schema: total/);
  expect(await agent.extract('the trees', schema)).toMatchObject({ data: answer, complete: true });
  for (const { text } of model.requests) expect(text).toContain(ABOUT);
  // The rows were known for a list, which is gathered over the pieces of a long page.
  expect(model.requests[2].text).toContain('_next');
});

it('names the fix for a schema that cannot be used, before any model is asked', async () => {
  const { page } = await open('<p>4</p>');
  await using agent = createAgent({ model: scriptedModel([]), page });
  for (const [schema, fix] of [
    [z3.number(), "Import z from 'zod/v4'"],
    [v.number(), 'toStandardJsonSchema'],
    [toStandardJsonSchema(v.date()), 'a string for a date'],
    [{ type: 'number' }, 'schema'],
  ]) {
    for (const call of [() => agent.run('Add up', { output: schema }), () => agent.extract('the total', schema)]) {
      const error = await call().catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ConfigError);
      expect(error.message).toContain(fix);
    }
  }
  expect(() => defineAction({ name: 'a', description: '', schema: z3.object({}), run() {} })).toThrow("'zod/v4'");
});
