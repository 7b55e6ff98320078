// While a run is recorded, each reply says what its decision rested on. A replay checks that before it repeats it.
import { z } from 'zod';
import type { Basis } from '../core/step.ts';

export const BASIS_RULE = `This run may be repeated without you: on other days, with other values of the variables, on pages that have changed. So add a "basis" to each reply, with all that would have made you act otherwise had it been different:
- variables: the names of those whose values you judged or converted, also where you therefore left something undone. Not those that you only entered.
- text: exact quotes of what you checked, copied or calculated from, on any page or in any result. Leave out reference numbers and times that did not matter.
- list: true if you compared, counted or picked by position, or relied on something being absent.
- date: true if today's date mattered.
- answer: true if you finish with information that the user asked for.
For a script, name only what you wrote into it, not what it finds out each time.`;

/** Every field is required, so that a model has to consider each. */
export const basisSchema = z.object({
  variables: z.array(z.string()),
  text: z.array(z.string()),
  list: z.boolean(),
  date: z.boolean(),
  answer: z.boolean(),
});

const writtenBasis = basisSchema.partial().strict();

/** A basis that is malformed is no statement: the step is still good, and is recorded under the strict rule. */
export function parseBasis(written: unknown): Basis | undefined {
  const { data } = writtenBasis.safeParse(written);
  return data && mergeBases([data]);
}

/** All that any of them rested on, without the empty fields. */
export function mergeBases(bases: Basis[]): Basis {
  const variables = [...new Set(bases.flatMap((basis) => basis.variables ?? []))];
  const text = [...new Set(bases.flatMap((basis) => basis.text ?? []))];
  return {
    ...(variables.length > 0 && { variables }),
    ...(text.length > 0 && { text }),
    ...(bases.some(({ list }) => list) && { list: true }),
    ...(bases.some(({ date }) => date) && { date: true }),
    ...(bases.some(({ answer }) => answer) && { answer: true }),
  };
}
