import { z } from 'zod';
import { ActionSpace } from '../../actions/action-space.ts';
import { ConfigError, TabwrightError } from '../../core/errors.ts';
import { checkOptions, objectWith } from '../../core/options.ts';
import type { DecideContext, Planner } from '../../core/planner.ts';
import type { Run } from '../../core/run.ts';
import type { Decision, Step } from '../../core/step.ts';
import { QUERIES } from '../../executor/script/queries.ts';
import { aStore, type StoreSource } from '../../store/to-store.ts';
import { SuccessCounter, TEMPLATES_KEY } from '../success-rates.ts';
import { attemptsIn, describeUnfinished, isOutOfRewrites, MOST_REWRITES } from './attempts.ts';
import { BUILT_IN_TEMPLATES } from './built-in-templates.ts';
import { type ScriptTemplate, templateSchema, verdictsOn, withTemplates } from './template.ts';

export interface ScriptPlannerOptions {
  /** The executor's commands. */
  actions?: ActionSpace;
  /** Your own, beside the built-in ones. */
  templates?: ScriptTemplate[];
  /** Where each template's success rate is kept. */
  store?: StoreSource;
}

export const scriptPlannerOptions = z.strictObject({
  actions: objectWith('parse', 'an ActionSpace').optional(),
  templates: z.array(templateSchema).optional(),
  store: aStore.optional(),
});

/** All that `script-only` offers outside a script. */
const AROUND_SCRIPTS = ['script', 'ask_user', 'finish'];

const ADVICE =
  'Do as much of the goal as you can in one script, and return what shows the outcome. Find targets by name or with ' +
  'a query, never by an id copied from the page, and read values from variables, so that the script can be used again.';

const OUT_OF_REWRITES = `A script and its ${MOST_REWRITES} rewrites failed`;
const GO_BY_STEPS = `${OUT_OF_REWRITES}, so go on step by step.`;

/** Carries out a run's `strategy`, by telling the planner that it wraps when to write a script. */
export class ScriptPlanner implements Planner {
  readonly #planner: Planner;
  readonly #actions: ActionSpace;
  readonly #globals: string[];
  readonly #templates: ScriptTemplate[];
  readonly #tally: SuccessCounter;

  constructor(planner: Planner, options: ScriptPlannerOptions = {}) {
    checkOptions('new ScriptPlanner', scriptPlannerOptions, options);
    const { actions = new ActionSpace(), templates = [], store } = options;
    this.#planner = planner;
    this.#actions = actions;
    this.#globals = [...new Set([...actions.names, ...Object.keys(QUERIES)])];
    const taken = templates.find(({ name }) => [...this.#globals, 'log', 'variables'].includes(name));
    if (taken) throw new ConfigError(`Scripts already have "${taken.name}"; give the template another name.`);
    const byName = new Map([...BUILT_IN_TEMPLATES, ...templates].map((template) => [template.name, template]));
    this.#templates = [...byName.values()].filter(({ name }) => !this.#globals.includes(name));
    this.#tally = new SuccessCounter(store);
  }

  async decide(context: DecideContext): Promise<Decision> {
    const { strategy, history = [], notices = [] } = context;
    if (!strategy) return this.#planner.decide({ ...context, notices: [...notices, ...afterOwnScript(history)] });
    if (strategy === 'step' || context.commands?.includes('script') === false) return this.#planner.decide(context);
    if (!this.#actions.get('script'))
      throw new ConfigError(`The strategy "${strategy}" needs the script command, which the action space leaves out.`);
    if (!isOutOfRewrites(history)) return this.#askForScript(context);

    if (strategy === 'script-only')
      throw new TabwrightError('script', `${OUT_OF_REWRITES}. The last: ${attemptsIn(history).at(-1)?.result.message}`);
    return this.#planner.decide({
      ...context,
      commands: context.commands?.filter((name) => name !== 'script'),
      notices: [...notices, GO_BY_STEPS, ...describeUnfinished(history, false)],
    });
  }

  async conclude(run: Run): Promise<void> {
    // A paused run is concluded again once it has been resumed.
    const written = run.status === 'paused' ? [] : run.steps.filter(({ decision }) => !decision.source);
    for (const { code, result } of attemptsIn(written))
      for (const { name, worked } of verdictsOn(code, result)) await this.#tally.add(TEMPLATES_KEY, name, worked);
    await this.#planner.conclude?.(run);
  }

  async #askForScript(context: DecideContext): Promise<Decision> {
    const { goal, observation, strategy, history = [], notices = [] } = context;
    const allowed = context.commands ?? this.#actions.names;
    const commands = allowed.filter((name) => strategy === 'script' || AROUND_SCRIPTS.includes(name));
    const unlisted = this.#actions.only(allowed.filter((name) => !commands.includes(name))).describe();
    const fitting = this.#templates.filter((template) => template.fits?.(observation, goal) ?? true);
    const decision = await this.#planner.decide({
      ...context,
      commands,
      purpose: 'scripts',
      notices: [
        ADVICE,
        unlisted && `The commands that a script can call:\n${unlisted}`,
        fitting.length > 0 &&
          `Tested functions that a script can await here:\n${fitting.map(({ description }) => description).join('\n')}`,
        ...describeUnfinished(history, true),
        ...notices,
      ].filter((notice): notice is string => Boolean(notice)),
    });
    const actions = decision.actions.map(async (action) =>
      action.command === 'script' && typeof action.code === 'string'
        ? { ...action, code: await withTemplates(action.code, this.#templates, this.#globals) }
        : action,
    );
    return { ...decision, actions: await Promise.all(actions) };
  }
}

/** With no strategy, a model that takes tools may write a script unasked. A conversation keeps this, so it is said once. */
function afterOwnScript(history: Step[]): string[] {
  if (!history.at(-1)?.results.some(({ script }) => script)) return [];
  return [...(isOutOfRewrites(history) ? [GO_BY_STEPS] : []), ...describeUnfinished(history, false)];
}
