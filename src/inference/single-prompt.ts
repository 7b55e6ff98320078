// A step as one message with the whole page, answered in JSON: for a model without tools, or a caller's own prompt.
import { targetsIn } from '../core/page-text.ts';
import type { DecideContext } from '../core/planner.ts';
import type { Decision } from '../core/step.ts';
import { limitActions, withPageTargets } from '../providers/schema/step.ts';
import type { Exchange } from './ask-until-valid.ts';
import { BASIS_RULE, basisSchema } from './basis.ts';
import { pictureParts, screenshotParts, withParts } from './messages.ts';
import type { InferenceOptions } from './options.ts';
import { isSameView, lastScreenshot } from './points.ts';
import { defaultPrompt, offerIn } from './prompt.ts';
import { parseDecision } from './reply.ts';
import { type StepQuestion, shortened } from './step-question.ts';

export function singlePrompt(question: StepQuestion, options: InferenceOptions): Exchange<Decision> {
  const { prompt = defaultPrompt, idsOnly } = options;
  const { actions, history, maxActions, shown, points, takesImages, mayReplaceNotes, share } = question;
  const { system, messages } = prompt(shortened(question, share));
  const schema = actions.jsonSchema({
    pageTools: true,
    ...offerIn(question),
    points: shown !== undefined || (takesImages && !idsOnly && isStillShown(question)),
    replaceNotes: mayReplaceNotes,
    // A model that was not told what a basis is would only guess at one.
    basis: system.includes(BASIS_RULE) ? basisSchema : undefined,
  });
  if (maxActions) limitActions(schema, maxActions);
  const images = [
    ...(takesImages ? pictureParts(history?.at(-1)) : []),
    ...(shown ? screenshotParts(shown, points) : []),
  ];
  const request = { system, messages: withParts(messages, images), schema, ids: idsShown(question) };
  return { request: idsOnly ? withPageTargets(request) : request, read: (reply) => parseDecision(reply, question) };
}

/** An earlier screenshot is of the present view, so a point in it needs no other. */
function isStillShown({ history = [], observation }: DecideContext): boolean {
  const { screenshot, at } = lastScreenshot(history);
  return screenshot !== undefined && isSameView(history.slice(at), observation);
}

/** The ids on the page, and those that the last step turned up elsewhere on it, as `find` and `read` do. */
function idsShown({ observation, history = [] }: DecideContext): string[] {
  const found = history.at(-1)?.results.flatMap(({ details }) => details?.lines?.flatMap(targetsIn) ?? []) ?? [];
  return [...new Set([...(observation.elements ?? []), ...found].flatMap(({ id }) => id ?? []))];
}
