import type { z } from 'zod';
import { ActionSpace } from '../actions/action-space.ts';
import { toJsonSchema } from '../actions/json-schema.ts';
import { BadReply, ConfigError, isKind } from '../core/errors.ts';
import { emit } from '../core/events.ts';
import type { Model } from '../core/model.ts';
import type { Screenshot } from '../core/observation.ts';
import { checkOptions } from '../core/options.ts';
import type { DecideContext, Planner } from '../core/planner.ts';
import type { Decision } from '../core/step.ts';
import { quote } from '../core/text.ts';
import { callsFor } from '../providers/provider-error.ts';
import type { ModelSpec } from '../providers/resolve.ts';
import { ATTEMPTS, askUntilValid, type Exchange } from './ask-until-valid.ts';
import { Conversations } from './conversation/conversation.ts';
import { notesWarning } from './memory.ts';
import { pictureParts, said, screenshotParts, withParts } from './messages.ts';
import { type CallContext, MeteredModels } from './metered-models.ts';
import { type InferenceOptions, inferenceOptions } from './options.ts';
import { toViewport } from './points.ts';
import { today } from './prompt.ts';
import { parseAnswer } from './reply.ts';
import { type ModelRoute, type Models, routeOf, toModels } from './routing.ts';
import { singlePrompt } from './single-prompt.ts';
import type { StepQuestion } from './step-question.ts';
import {
  ImageSupport,
  LOCATING,
  missedIn,
  type Sighting,
  screenshotFor,
  sightingReply,
  type Vision,
} from './vision.ts';

export { type CallContext, type InferenceOptions, inferenceOptions };

export interface Question<Schema> {
  system: string;
  text: string;
  schema: Schema;
  /** A simple check, which a fast model can answer. */
  quick?: boolean;
}

const DEFAULT_MIN_CONFIDENCE = 0.7;
const CANNOT_SEE = 'No picture can be shown to you. Work from the text.';
/** The parts of the page that are tried, in turn, when the whole overflows the model's context. */
const SMALLER_SHARES = [0.5, 0.25, 0.1];

/** The planner that asks a language model. */
export class Inference implements Planner {
  readonly #models: Models<Model>;
  readonly #metered: MeteredModels;
  readonly #options: InferenceOptions;
  readonly #conversations: Conversations;
  /** By a run's meter. */
  readonly #imageSupport = new WeakMap<object, ImageSupport>();
  /** The models that were said to take tools, and then rejected them. */
  readonly #toolless = new Set<Model>();

  constructor(model: ModelSpec | Models, options: InferenceOptions = {}) {
    checkOptions('new Inference', inferenceOptions, options);
    this.#models = toModels(model);
    this.#metered = new MeteredModels(Object.values(this.#models), options);
    this.#conversations = new Conversations(this.#metered, options.compactAt);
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
    const { points } = this.#models.vision ?? this.#models.main;
    const messages = withParts([said('user', `Find: ${description}`)], screenshotParts(screenshot, points));
    const read = (reply: string): Sighting | undefined => {
      const { confidence, ...point } = parseAnswer(reply, sightingReply);
      return confidence > 0 && confidence >= minConfidence
        ? { point: toViewport(point, screenshot, points), confidence }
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

  /** @internal Has a request answered by the model of a route. */
  exchange<T>(route: ModelRoute, exchange: Exchange<T>, context: CallContext): Promise<T> {
    return this.#route(route, (model, attempts) => askUntilValid(this.#metered, model, exchange, context, attempts));
  }

  /** @internal Whether the caller lets a model be shown pictures. */
  get allowsImages(): boolean {
    return this.#options.vision !== 'never';
  }

  /** It holds nothing open; every part can be closed alike. */
  async close(): Promise<void> {}

  /** The fast model gets one go. If it fails, or its answer is one that `doubts` picks out, `main` is asked. */
  async #route<T>(
    route: ModelRoute,
    ask: (model: Model, attempts: number) => Promise<T>,
    doubts?: (answer: T) => boolean,
  ): Promise<T> {
    const { main, [route]: model = main } = this.#models;
    if (route !== 'fast' || model === main) return ask(model, ATTEMPTS);
    const answer = await ask(model, 1).catch(unlessFatal);
    return answer === undefined || doubts?.(answer) ? ask(main, ATTEMPTS) : answer;
  }

  async #decide(context: DecideContext): Promise<Decision> {
    const { meter, history, notices = [] } = context;
    const support = (meter && this.#imageSupport.get(meter)) ?? new ImageSupport();
    if (meter) this.#imageSupport.set(meter, support);
    const vision = support.isRuledOut ? 'never' : (this.#options.vision ?? 'auto');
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
    if (!screenshot && !pictureParts(history?.at(-1)).length) return this.#step(context, vision);
    const withoutImages = (): Promise<Decision> =>
      this.#step({ ...context, notices: [...notices, CANNOT_SEE] }, 'never');
    if (vision === 'never') return withoutImages();
    try {
      const decision = await this.#step(context, vision, screenshot);
      support.passed();
      return decision;
    } catch (error) {
      // Nobody said that this model takes images, so its failure may only mean that it does not.
      const guessed = vision === 'auto' && !this.#models.vision;
      if (!guessed || !isKind(error, 'model') || error instanceof BadReply) throw error;
      const decision = await withoutImages();
      support.failed(error);
      return decision;
    }
  }

  #step(context: DecideContext, vision: Vision, screenshot?: Screenshot): Promise<Decision> {
    const { actions = new ActionSpace(), instructions, maxActions } = this.#options;
    const { commands, strategy, history = [], notices = [] } = context;
    const hasImages = screenshot || (vision !== 'never' && pictureParts(history.at(-1)).length > 0);
    const warning = notesWarning(history);
    const questionFor = (model: Model, converses: boolean): StepQuestion => {
      // A strategy says for itself when to write a script.
      const offered = commands ?? actions.names.filter((name) => name !== 'script' || (converses && !strategy));
      // A conversation's tools may not change, so it has `call_tool` whatever the page.
      const isOfUse = (name: string): boolean =>
        actions.traitsOf({ command: name }).needsPageTools
          ? converses || context.observation.tools !== undefined
          : name !== 'screenshot' || vision === 'auto';
      return {
        ...context,
        actions: actions.only(offered.filter(isOfUse)),
        instructions,
        maxActions,
        today: today(),
        notices: warning ? [...notices, warning] : notices,
        mayReplaceNotes: warning !== undefined,
        takesImages: vision !== 'never' && model === (this.#models.vision ?? this.#models.main),
        shown: screenshot,
        points: model.points,
      };
    };
    // Where the commands are restricted, as for `assert`, "failed" is an answer rather than a surrender.
    const doubts = (decision: Decision): boolean =>
      !commands && decision.actions.some(({ command, status }) => command === 'finish' && status === 'failed');
    const ask = (model: Model, attempts: number): Promise<Decision> =>
      withinContext((share) =>
        this.#inEitherForm(model, attempts, (converses) => ({ ...questionFor(model, converses), share })),
      );
    return this.#route(hasImages ? 'vision' : routeOf(context), ask, doubts);
  }

  /** A conversation where the model and the options allow one, and otherwise a single prompt. */
  async #inEitherForm(
    model: Model,
    attempts: number,
    questionFor: (converses: boolean) => StepQuestion,
  ): Promise<Decision> {
    const { prompt, idsOnly } = this.#options;
    const question = questionFor(false);
    const byPrompt = (): Promise<Decision> =>
      askUntilValid(this.#metered, model, singlePrompt(question, this.#options), question, attempts);
    if (!model.takesTools || prompt || idsOnly || this.#toolless.has(model)) return byPrompt();
    try {
      return await this.#conversations.decide(model, questionFor(true), attempts);
    } catch (error) {
      if (!callsFor(error, 'simplify')) throw error;
      // The tools are known to be the cause only once the step has passed without them.
      const decision = await byPrompt();
      if (!question.history?.some((step) => step.decision.turn)) this.#toolless.add(model);
      return decision;
    }
  }
}

/** Asks with the whole page, and then with less and less of it for as long as the model's context overflows. */
async function withinContext(ask: (share?: number) => Promise<Decision>): Promise<Decision> {
  let asking = ask();
  for (const share of SMALLER_SHARES)
    asking = asking.catch((error) => (callsFor(error, 'shorten') ? ask(share) : Promise.reject(error)));
  return asking;
}

/** For `.catch()` where another model can still be asked. */
function unlessFatal(error: unknown): undefined {
  if (isKind(error, 'model')) return undefined;
  throw error;
}
