// A model that has seen only perfect runs does not know what to do after its own first slip.
import type { AnyAction } from '../../core/action.ts';
import type { Observation, PageElement } from '../../core/observation.ts';
import type { Planner } from '../../core/planner.ts';
import type { Random } from '../../core/random.ts';
import type { Decision } from '../../core/step.ts';
import { check, hasState, select, type, uncheck } from '../oracle-actions.ts';

/** A wrong action, and what must be done about it before the step that was meant. */
interface Mistake {
  slip: AnyAction;
  repair?: AnyAction;
}

/** Makes `planner` slip once and then recover. The index of the step with the slip is added to `planted`. */
export function withMistake(planner: Planner, random: Random, planted: number[]): Planner {
  let recovery: Decision | undefined;
  return {
    async decide(context) {
      const owed = recovery;
      recovery = undefined;
      if (owed) return owed;
      const meant = await planner.decide(context);
      const choices = planted.length ? [] : mistakesFor(meant.actions, context.observation, random);
      // A step of one click is often passed over, so that slips also come late in a run.
      if (!choices.length || (choices.length === 1 && random.chance())) return meant;
      const { slip, repair } = random.pick(choices);
      planted.push(context.history?.length ?? 0);
      recovery = { ...meant, actions: [...(repair ? [repair] : []), ...meant.actions] };
      return { actions: [slip] };
    },
  };
}

/** Only slips that can be undone: nothing is ever clicked or sent by mistake. */
function mistakesFor(actions: AnyAction[], { elements }: Observation, random: Random): Mistake[] {
  const [first] = actions;
  const element = elements.find(({ id }) => id === first?.target);
  if (!first || !element) return [];
  const mistakes: Mistake[] = [{ slip: { ...first, target: `e${random.int(900, 999)}` } }];
  const { command, text, value } = first;
  if (command === 'click' && element.role === 'button') mistakes.push({ slip: check(element) });
  if (command === 'type' && typeof text === 'string' && text.length > 1)
    mistakes.push({ slip: type(element, text.slice(0, random.int(1, text.length - 1))) });

  // A choice with nothing after it in its step is one that the page acts on at once, as a list that submits its form does.
  if (actions.length === 1) return mistakes;
  const options = element.options?.filter((option) => option !== value) ?? [];
  if (command === 'select' && options.length) mistakes.push({ slip: select(element, random.pick(options)) });

  const isSpare = (other: PageElement): boolean =>
    other.role === element.role && !hasState('checked', other) && !actions.some(({ target }) => target === other.id);
  const spare = command === 'check' ? random.pick(elements.filter(isSpare)) : undefined;
  if (spare) mistakes.push({ slip: check(spare), ...(spare.role !== 'radio' && { repair: uncheck(spare) }) });
  return mistakes;
}
