import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseOutput } from '../../src/actions/output.ts';
import { toZod } from '../../src/actions/standard-schema.ts';

test("a format means what the schema's own library takes it to mean", () => {
  const time = toZod({
    '~standard': {
      version: 1,
      vendor: 'clock',
      validate: (value) => (/^\d\d:\d\d$/.test(String(value)) ? { value } : { issues: [{ message: 'not hh:mm' }] }),
      ...{ jsonSchema: { input: () => ({ type: 'string', format: 'time' }) } },
    },
  });
  expect(parseOutput(time, '12:30')).toBe('12:30');
  expect(() => parseOutput(time, 'noon')).toThrow('not hh:mm');
});

test('an asynchronous zod schema is refused with the fix', () => {
  const slow = z.string().refine(async () => true);
  expect(() => parseOutput(slow, 'Ash')).toThrow('make its slow checks in verify');
});
