// From GPT-5.6 on, OpenAI puts a cache breakpoint of its own on the last message. That suits a conversation, but any
// other prompt would be written at a premium and never read, so there the only breakpoint is after the system prompt.
import type { ModelRequest } from '../core/model.ts';
import { callsFor } from './provider-error.ts';
import type { WireReply } from './wire.ts';

export const BREAKPOINT = { mode: 'explicit' };

/**
 * Tells `send` whether to mark the request. A name may be that of a deployment, which says nothing of the model, so
 * marks are sent until the API objects to them. A name only spares the models known to be older that first try.
 */
export function withBreakpoints(
  model: string,
  send: (request: ModelRequest, marked: boolean) => Promise<WireReply>,
): (request: ModelRequest) => Promise<WireReply> {
  let takesMarks = !/^(o\d|gpt-[34]|gpt-5(\.[0-5])?(-|$))/.test(model);
  return async (request) => {
    const marked = takesMarks;
    try {
      return await send(request, marked);
    } catch (error) {
      // The error names the parameter, whatever its wording.
      if (!marked || !callsFor(error, 'simplify') || !error.message.includes('prompt_cache')) throw error;
      takesMarks = false;
      return send(request, false);
    }
  };
}
