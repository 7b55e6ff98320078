// Which of the caller's models gets which call.
import { z } from 'zod';
import type { Model } from '../core/model.ts';
import { checkOptions, hasMethod } from '../core/options.ts';
import type { DecideContext } from '../core/planner.ts';
import type { Step } from '../core/step.ts';
import { estimateTokens } from '../core/tokens.ts';
import { type ModelSpec, toModel } from '../providers/resolve.ts';

/** A model for each kind of work. `main` does whatever has no model of its own. */
export interface Models<Each = ModelSpec> {
  main: Each;
  /** Simple steps and quick checks. After a failure, `main` takes over. */
  fast?: Each;
  /** Calls with a screenshot. It is also asked to find what a click was aimed at, when no element matches. */
  vision?: Each;
  /** Scripts. */
  code?: Each;
}

export type ModelRoute = keyof Models;

const optional = z.unknown().optional();
const routes = z.strictObject({
  main: z.custom((value) => value !== undefined, 'is missing; it does the work that no other model is named for'),
  fast: optional,
  vision: optional,
  code: optional,
});

export function toModels(spec: ModelSpec | Models): Models<Model> {
  const routed =
    typeof spec === 'object' &&
    spec &&
    !hasMethod(spec, 'generate') &&
    Object.keys(routes.shape).some((route) => route in spec);
  if (!routed) return { main: toModel(spec as ModelSpec) };
  checkOptions('model', routes, spec);
  const { main, ...others } = spec as Models;
  const given = Object.entries(others).flatMap(([route, each]) => (each ? [[route, toModel(each)]] : []));
  return { main: toModel(main), ...Object.fromEntries(given) };
}

const LONGEST_SIMPLE_GOAL_TOKENS = 100;
/** After a failure, `main` stays in charge for this many steps. */
const STEPS_AFTER_FAILURE = 3;

/** The route of a step that has no screenshot. */
export function routeOf({
  goal,
  observation,
  purpose,
  commands,
  history = [],
  notices = [],
}: DecideContext): ModelRoute {
  if (purpose === 'scripts' || commands?.includes('script')) return 'code';
  const troubled = purpose === 'recovery' || notices.length > 0 || history.slice(-STEPS_AFTER_FAILURE).some(hasFailure);
  return troubled || observation.truncated || estimateTokens(goal) > LONGEST_SIMPLE_GOAL_TOKENS ? 'main' : 'fast';
}

export function hasFailure({ results }: Step): boolean {
  return results.some(({ ok }) => !ok);
}
