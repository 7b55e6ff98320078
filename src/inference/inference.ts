import type { z } from 'zod';
import { ActionSpace } from '../actions/action-space.ts';
import { toJsonSchema } from '../actions/json-schema.ts';
import { ConfigError, isKind } from '../core/errors.ts';
import { emit } from '../core/events.ts';
import type { Model } from '../core/model.ts';
import type { Screenshot } from '../core/observation.ts';
import { checkOptions } from '../core/options.ts';
import { targetsIn } from '../core/page-text.ts';
import type { DecideContext, Planner } from '../core/planner.ts';
import type { Decision } from '../core/step.ts';
import { quote } from '../core/text.ts';
import type { ModelSpec } from '../providers/resolve.ts';
import { limitActions, withPageTargets } from '../providers/schema/step.ts';
import { askUntilValid, BadReply, type Exchange } from './ask-until-valid.ts';
import { BASIS_RULE, basisSchema } from './basis.ts';
import { said, withScreenshot } from './messages.ts';
import { type CallContext, MeteredModels } from './metered-models.ts';
import { type InferenceOptions, inferenceOptions } from './options.ts';
import { aimInViewport, toViewport } from './points.ts';
import { defaultPrompt, today } from './prompt.ts';
import { parseAnswer, parseDecision } from './reply.ts';
import { type ModelRoute, type Models, routeOf, toModels } from './routing.ts';
import { LOCATING, missedIn, type Sighting, screenshotFor, sightingReply, type Vision } from './vision.ts';

export { type CallContext, type InferenceOptions, inferenceOptions };

export interface Question<Schema> {
  system: string;
  text: string;
  schema: Schema;
  /** A simple check, which a fast model can answer. */
  quick?: boolean;
}

const DEFAULT_MIN_CONFIDENCE = 0.7;
const CANNOT_SEE = 'No screenshot can be shown to you. Work from the text.';

/** The planner that asks a language model. */
export class Inference implements Planner {
  readonly #models: Models<Model>;
  readonly #metered: MeteredModels;
  readonly #options: InferenceOptions;
  /** The runs in which the model turned out not to take images. */
  readonly #blind = new WeakSet<object>();

  constructor(model: ModelSpec | Models, options: InferenceOptions = {}) {
    checkOptions('new Inference', inferenceOptions, options);
    this.#models = toModels(model);
    this.#metered = new MeteredModels(Object.values(this.#models), options);
    this.#options = options;
  }

  /** Asks the model what to do next. Throws an error of kind `model` when it fails or gives no valid reply. */
  async decide(context: DecideContext): Promise<Decision> {
    const decision = await this.#decide(context);
    if (!context.runId) emit(this.#options.events, { type: 'decision', decision });
    return decision;
  }

  /** Asks the `vision` model, or else `main`, where something is in a screenshot. Nothing if it is less sure than `minConfidence`. */
  async locate(description: string, screenshot: Screenshot, context: CallContext = {}): Promise<Sighting | undefined> {
    if (!screenshot?.data) throw new ConfigError('locate needs the screenshot from observe({ screenshot: true }).');
    const { minConfidence = DEFAULT_MIN_CONFIDENCE } = this.#options;
    const messages = withScreenshot([said('user', `Find: ${description}`)], screenshot);
    const read = (reply: string): Sighting | undefined => {
      const { confidence, ...point } = parseAnswer(reply, sightingReply);
      return confidence > 0 && confidence >= minConfidence
        ? { point: toViewport(point, screenshot), confidence }
        : undefined;
    };
    return this.exchange(
      'vision',
      { request: { system: LOCATING, messages, schema: toJsonSchema(sightingReply) }, read },
      context,
    );
  }

  /** @internal Puts one question to the model, outside the loop, and returns an answer that fits `schema`. */
  ask<Schema extends z.ZodObject>(
    { system, text, schema, quick }: Question<Schema>,
    context: CallContext,
  ): Promise<z.output<Schema>> {
    const request = { system, messages: [said('user', text)], schema: toJsonSchema(schema) };
    return this.exchange(quick ? 'fast' : 'main', { request, read: (reply) => parseAnswer(reply, schema) }, context);
  }

  /** @internal Has a request answered by the model of a route. The fast model gets one go, and then it goes to `main`. */
  async exchange<T>(route: ModelRoute, exchange: Exchange<T>, context: CallContext): Promise<T> {
    const { main, [route]: model = main } = this.#models;
    if (route !== 'fast' || model === main) return askUntilValid(this.#metered, model, exchange, context);
    const answer = await askUntilValid(this.#metered, model, exchange, context, 1).catch(unlessFatal);
    return answer === undefined || exchange.doubts?.(answer)
      ? askUntilValid(this.#metered, main, exchange, context)
      : answer;
  }

  /** It holds nothing open; every part can be closed alike. */
  async close(): Promise<void> {}

  async #decide(context: DecideContext): Promise<Decision> {
    const { meter, notices = [] } = context;
    const vision = meter && this.#blind.has(meter) ? 'never' : (this.#options.vision ?? 'auto');
    const missed = vision !== 'never' && this.#models.vision && missedIn(context);
    const view = missed && (await screenshotFor('always', context));
    if (missed && view) {
      const sighting = await this.locate(missed.wanted, view, context).catch(unlessFatal);
      if (sighting) return { actions: [{ ...missed.action, target: sighting.point }] };
      const notice = `${quote(missed.wanted)} was not found in a screenshot either, so nothing was done.`;
      // Shown the picture unasked, the model could aim at the very point that was too doubtful.
      return this.#step({ ...context, notices: [...notices, notice] }, vision, vision === 'always' ? view : undefined);
    }

    const screenshot = await screenshotFor(vision, context);
    try {
      return await this.#step(context, vision, screenshot);
    } catch (error) {
      // Nobody said that this model takes images, so its failure may only mean that it does not.
      const guessed = screenshot && vision === 'auto' && !this.#models.vision;
      if (!guessed || !isKind(error, 'model') || error instanceof BadReply) throw error;
      const decision = await this.#step({ ...context, notices: [...notices, CANNOT_SEE] }, 'never');
      if (meter) this.#blind.add(meter);
      return decision;
    }
  }

  async #step(context: DecideContext, vision: Vision, screenshot?: Screenshot): Promise<Decision> {
    const {
      actions: all = new ActionSpace(),
      instructions,
      prompt = defaultPrompt,
      maxActions,
      idsOnly,
    } = this.#options;
    const { output, commands } = context;
    const offered = commands ?? all.names.filter((name) => name !== 'script');
    const actions = all.only(offered.filter((name) => name !== 'screenshot' || vision === 'auto'));
    const { system, messages } = prompt({ ...context, actions, instructions, maxActions, today: today() });
    // A model that was not told what a basis is would only guess at one.
    const basis = system.includes(BASIS_RULE) ? basisSchema : undefined;
    const schema = actions.jsonSchema({ output, points: screenshot !== undefined, basis });
    if (maxActions) limitActions(schema, maxActions);
    const shown = screenshot ? withScreenshot(messages, screenshot) : messages;
    const open = { system, messages: shown, schema, ids: idsShown(context) };
    const request = idsOnly ? withPageTargets(open) : open;
    const read = (reply: string): Decision => {
      const decision = parseDecision(reply, actions, output);
      const taken = decision.actions.slice(0, maxActions);
      return { ...decision, actions: screenshot ? taken.map((each) => aimInViewport(each, screenshot)) : taken };
    };
    // Where the commands are restricted, as for `assert`, "failed" is an answer rather than a surrender.
    const doubts = (decision: Decision): boolean =>
      !commands && decision.actions.some(({ command, status }) => command === 'finish' && status === 'failed');
    return this.exchange(screenshot ? 'vision' : routeOf(context), { request, read, doubts }, context);
  }
}

/** The ids on the page, and those that the last step turned up elsewhere on it, as `find` and `read` do. */
function idsShown({ observation, history = [] }: DecideContext): string[] {
  const found = history.at(-1)?.results.flatMap(({ details }) => details?.lines?.flatMap(targetsIn) ?? []) ?? [];
  return [...new Set([...(observation.elements ?? []), ...found].flatMap(({ id }) => id ?? []))];
}

/** For `.catch()` where another model can still be asked. */
function unlessFatal(error: unknown): undefined {
  if (isKind(error, 'model')) return undefined;
  throw error;
}
