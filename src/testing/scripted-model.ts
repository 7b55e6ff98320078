import type { AnyAction } from '../core/action.ts';
import type { Model, ModelReply, ModelRequest, Price, ToolCall } from '../core/model.ts';
import type { Decision } from '../core/step.ts';

/**
 * Raw text, one action, several, a whole decision with its `note` or `basis`, a reply with its `usage` or `stop`, or an
 * error to throw.
 */
export type ScriptedReply = string | AnyAction | AnyAction[] | Decision | ModelReply | Error;

type Script = (request: ModelRequest & { text: string }) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel extends Model {
  /** Every request so far. `text` is the text of its messages and of its tools' results, run together. */
  readonly requests: Array<ModelRequest & { text: string }>;
}

/**
 * A model for tests, which gives the listed replies in order, or whatever one function answers each time. With `tools`
 * it is sent a conversation, as a hosted model is, and gives its actions as calls.
 */
export function scriptedModel(
  script: Script | Array<ScriptedReply | Script>,
  { id = 'scripted', price, tools }: { id?: string; price?: Price; tools?: boolean } = {},
): ScriptedModel {
  const requests: ScriptedModel['requests'] = [];
  return {
    id,
    ...(price && { price }),
    ...(tools && { takesTools: true }),
    requests,
    async generate(request) {
      const text = request.messages
        .flatMap(({ content, results = [] }) =>
          [...results, ...content].map((part) => ('text' in part ? part.text : '')),
        )
        .join('\n');
      const next = Array.isArray(script) ? script[requests.length] : script;
      const number = requests.push({ ...request, text });
      if (next === undefined) throw new Error(`the script has no reply for call ${number}`);
      const reply = typeof next === 'function' ? await next({ ...request, text }) : next;
      if (reply instanceof Error) throw reply;
      if (typeof reply === 'string') return { text: reply, stop: 'end' };
      const decision = Array.isArray(reply) || 'command' in reply ? { actions: [reply].flat() } : reply;
      if ('text' in decision) return decision;
      if (!request.tools || !('actions' in decision)) return { text: JSON.stringify(decision), stop: 'end' };
      return { text: '', calls: callsOf(decision, number), stop: 'end' };
    },
  };
}

function callsOf({ actions, note, basis }: Decision, number: number): ToolCall[] {
  const calls = [
    ...(basis ? [{ name: 'basis', input: basis }] : []),
    ...(note ? [{ name: 'note', input: { text: note } }] : []),
    ...actions.map(({ command, ...input }) => ({ name: command, input })),
  ];
  return calls.map((call, index) => ({ id: `call_${number}_${index}`, ...call }));
}
