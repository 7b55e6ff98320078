import { ActionSpace } from 'tabwright';
import { describe, expect, test } from 'vitest';
import { anthropicProblems, geminiProblems, grammarProblems, openaiProblems } from './apis/schema-rules.ts';
import { testContract } from './contract.ts';
import { RICH, SUBJECTS } from './fixtures.ts';

describe.for(Object.entries(SUBJECTS))('%s', ([, subject]) => testContract(subject));

test.for([anthropicProblems, openaiProblems, geminiProblems, grammarProblems])(
  'the servers reject a schema that was not rewritten (%#)',
  (problems) => {
    expect(problems(new ActionSpace().jsonSchema({ output: RICH }))).not.toEqual([]);
  },
);
