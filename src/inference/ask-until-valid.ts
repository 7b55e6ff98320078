// Asks a model until its reply is valid, a bounded number of times.
import { isKind, TabwrightError } from '../core/errors.ts';
import type { Message, Model, ModelRequest } from '../core/model.ts';
import { clip } from '../core/text.ts';
import { said } from './messages.ts';
import type { CallContext, MeteredModels } from './metered-models.ts';

/** A request, and how to read its reply. */
export interface Exchange<T> {
  request: ModelRequest;
  /** Throws an error of kind `invalid`, whose message goes back to the model. */
  read(reply: string): T;
  /** A shorter reply would be a wrong one, so a reply that is cut off throws `CutOff` instead of being asked for again. */
  whole?: boolean;
  /** Picks out valid replies that are not taken from the fast model, but asked of `main` again. */
  doubts?(answer: T): boolean;
}

/** The model answered, but with nothing that can be used. */
export class BadReply extends TabwrightError {
  constructor(message: string) {
    super('model', message);
  }
}

/** The reply ran into the cap on its length. */
export class CutOff extends BadReply {}

/** An invalid reply goes back to the model with the reason, until it has had this many goes. */
const ATTEMPTS = 3;
const LONGEST_ECHO = 2_000;

export async function askUntilValid<T>(
  models: MeteredModels,
  model: Model,
  { request, read, whole }: Exchange<T>,
  context: CallContext,
  attempts = ATTEMPTS,
): Promise<T> {
  let correction: Message[] = [];
  for (let attempt = 1; ; attempt++) {
    const { text, stop } = await models.generate(
      model,
      { ...request, messages: [...request.messages, ...correction] },
      context,
    );
    if (stop === 'refusal') throw new BadReply(`${model.id} refused: ${clip(text, 300)}`);
    if (stop === 'length' && whole) throw new CutOff(`The reply from ${model.id} was cut off.`);
    try {
      if (stop === 'length') throw new TabwrightError('invalid', 'The reply was cut off. Give a shorter one.');
      return read(text);
    } catch (error) {
      if (!isKind(error, 'invalid')) throw error;
      const reason = clip(error.message, LONGEST_ECHO);
      if (attempt === attempts)
        throw new BadReply(`${model.id} gave no valid reply in ${attempts} tries. The last: ${reason}`);
      correction = [
        said('assistant', clip(text.trim(), LONGEST_ECHO) || '(nothing)'),
        said('user', `Nothing was done. ${reason}`),
      ];
    }
  }
}
