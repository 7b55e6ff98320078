// The planners that need no model.
import type { AnyAction } from '../core/action.ts';
import { ConfigError } from '../core/errors.ts';
import type { PageElement } from '../core/observation.ts';
import type { Planner } from '../core/planner.ts';
import type { Random } from '../core/random.ts';
import { check, click, select, type } from './oracle-actions.ts';
import { pictureIn } from './oracle-picture.ts';
import { type OracleContext, View } from './oracle-view.ts';
import type { Moves, Oracle } from './task.ts';

/** The episode that a planner is made for. */
export interface PlannerContext {
  task: string;
  seed: number;
  random: Random;
  oracle?: Oracle;
}

/** Makes a planner for one episode. */
export type PlannerFactory = (episode: PlannerContext) => Planner;

const CHANCE_OF_STOPPING = 0.1;

export const BASELINES = {
  oracle({ task, oracle }) {
    if (!oracle) throw new ConfigError(`The task "${task}" has no oracle. Leave it out, or use a model.`);
    let latest: OracleContext;
    let moves: Moves | undefined;
    return {
      async decide(context) {
        latest = { ...context, picture: await pictureIn(context.history?.at(-1)?.results.at(-1)) };
        moves ??= oracle(new View(() => latest));
        const { done, value } = moves.next();
        if (done) return { actions: [claim(value || 'Done.')] };
        return Array.isArray(value) || 'command' in value ? { actions: [value].flat() } : value;
      },
    };
  },

  random: ({ random }) => ({
    async decide({ goal, observation: { elements, dialog } }) {
      if (dialog) return { actions: [{ command: 'dialog', accept: random.chance() }] };
      if (!elements.length || random.chance(CHANCE_OF_STOPPING)) return { actions: [claim('Done.')] };
      return { actions: [operate(random.pick(elements), goal, random)] };
    },
  }),

  idle: () => ({ decide: async () => ({ actions: [claim('Done.')] }) }),
} satisfies Record<string, PlannerFactory>;

function claim(message: string): AnyAction {
  return { command: 'finish', status: 'succeeded', message };
}

/** An action that suits the element. Text is a word of the goal, which gives chance a fair try. */
function operate(element: PageElement, goal: string, random: Random): AnyAction {
  if (element.options?.length) return select(element, random.pick(element.options));
  if (/checkbox|radio|switch/.test(element.role)) return check(element);
  if (/textbox|searchbox|spinbutton/.test(element.role))
    return type(element, random.pick(goal.match(/[^\s",]+/g) ?? ['']));
  return click(element);
}
