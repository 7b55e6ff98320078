// Asks a model until its reply is valid, a bounded number of times.
import { BadReply, isKind, TabwrightError } from '../core/errors.ts';
import type { Message, Model, ModelReply, ModelRequest } from '../core/model.ts';
import { clip } from '../core/text.ts';
import { callsFor, ProviderError } from '../providers/provider-error.ts';
import { said } from './messages.ts';
import type { CallContext, MeteredModels } from './metered-models.ts';

/** A request, and how to read its reply. */
export interface Exchange<T> {
  request: ModelRequest;
  /** Throws an error of kind `invalid`, whose message goes back to the model. */
  read(reply: string): T;
  /** A shorter reply would be a wrong one, so a reply that is cut off throws `CutOff` instead of being asked for again. */
  whole?: boolean;
}

/** The reply ran into the cap on its length, or the request into the end of the model's context. */
export class CutOff extends BadReply {}

/** An invalid reply goes back to the model with the reason, until it has had this many goes. */
export const ATTEMPTS = 3;
export const LONGEST_ECHO = 2_000;

export async function askUntilValid<T>(
  models: MeteredModels,
  model: Model,
  { request, read, whole }: Exchange<T>,
  context: CallContext,
  attempts = ATTEMPTS,
): Promise<T> {
  let correction: Message[] = [];
  for (let attempt = 1; ; attempt++) {
    const reply = await models
      .generate(model, { ...request, messages: [...request.messages, ...correction] }, context)
      .catch((error) => {
        throw whole && callsFor(error, 'shorten') ? new CutOff(error.message) : error;
      });
    if (whole && (reply.stop === 'length' || reply.stop === 'overflow'))
      throw new CutOff(`The reply from ${model.id} was cut off.`);
    try {
      checkEnded(model, reply);
      return read(reply.text);
    } catch (error) {
      const reason = reasonToAskAgain(model, error, attempt, attempts);
      correction = [
        said('assistant', clip(reply.text.trim(), LONGEST_ECHO) || '(nothing)'),
        said('user', `Nothing was done. ${reason}`),
      ];
    }
  }
}

/** Throws for a reply that the model did not bring to its end. */
export function checkEnded(model: Model, { stop, text }: ModelReply): void {
  if (stop === 'refusal') throw new BadReply(`${model.id} refused: ${clip(text, 300) || 'it gave no reason.'}`);
  if (stop === 'overflow') throw new ProviderError(`The context of ${model.id} had no room for its reply.`, 'shorten');
  if (stop === 'length') throw new TabwrightError('invalid', 'The reply was cut off. Give a shorter one.');
}

/** What the model is told of an invalid reply. Throws for any other error, and once the model has had its goes. */
export function reasonToAskAgain(model: Model, error: unknown, attempt: number, attempts: number): string {
  if (!isKind(error, 'invalid')) throw error;
  const reason = clip(error.message, LONGEST_ECHO);
  if (attempt < attempts) return reason;
  throw new BadReply(`${model.id} gave no valid reply in ${attempts} tries. The last: ${reason}`);
}
