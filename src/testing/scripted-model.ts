import type { Action } from '../core/action.ts';
import type { Model, ModelReply, ModelRequest, Price } from '../core/model.ts';
import type { Decision } from '../core/step.ts';

/** Raw text, one action, several, a whole decision with its `note` or `basis`, a reply with its `usage` or `stop`, or an error to throw. */
export type ScriptedReply = string | Action | Action[] | Decision | ModelReply | Error;

type Script = (request: ModelRequest & { text: string }) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel extends Model {
  /** Every request so far. `text` is its messages' text, run together. */
  readonly requests: Array<ModelRequest & { text: string }>;
}

/** A model for tests, which gives the listed replies in order, or whatever one function answers each time. */
export function scriptedModel(
  script: Script | Array<ScriptedReply | Script>,
  { id = 'scripted', price }: { id?: string; price?: Price } = {},
): ScriptedModel {
  const requests: ScriptedModel['requests'] = [];
  return {
    id,
    ...(price && { price }),
    requests,
    async generate(request) {
      const text = request.messages
        .flatMap(({ content }) => content.map((part) => (part.type === 'text' ? part.text : '')))
        .join('\n');
      const next = Array.isArray(script) ? script[requests.length] : script;
      requests.push({ ...request, text });
      if (next === undefined) throw new Error(`the script has no reply for call ${requests.length}`);
      const reply = typeof next === 'function' ? await next({ ...request, text }) : next;
      if (reply instanceof Error) throw reply;
      if (typeof reply === 'string') return { text: reply, stop: 'end' };
      if (Array.isArray(reply) || 'command' in reply)
        return { text: JSON.stringify({ actions: [reply].flat() }), stop: 'end' };
      return 'text' in reply ? reply : { text: JSON.stringify(reply), stop: 'end' };
    },
  };
}
