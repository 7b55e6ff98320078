// The tools of a conversation: one for each command, and those that say something beside the actions.
import { z } from 'zod';
import type { ActionSpace } from '../../actions/action-space.ts';
import { toolOf } from '../../actions/json-schema.ts';
import { isRecord } from '../../actions/repair.ts';
import { TabwrightError } from '../../core/errors.ts';
import type { Tool, ToolCall } from '../../core/model.ts';
import type { Decision, TurnReply } from '../../core/step.ts';
import { basisSchema, mergeBases, parseBasis } from '../basis.ts';
import { jsonIn } from '../json-in-text.ts';
import { offerIn } from '../prompt.ts';
import { decisionOf, parseDecision } from '../reply.ts';
import type { StepQuestion } from '../step-question.ts';

const noteInput = z.object({ text: z.string(), replaceNotes: z.boolean().optional() });

/** The name of a tool that is no command. A caller's command may have taken the plain one. */
export function remarkName(name: string, actions: ActionSpace): string {
  return actions.names.includes(name) ? remarkName(`${name}_`, actions) : name;
}

/** Whether a call is a note or a basis, which is taken down and not run. */
export function isRemark({ name }: ToolCall, actions: ActionSpace): boolean {
  return name === remarkName('note', actions) || name === remarkName('basis', actions);
}

/** They are the same for every step, so points are offered whether or not this one has a screenshot. */
export function toolsFor(question: StepQuestion): Tool[] {
  const { actions, takesImages, recording } = question;
  return [
    ...actions.tools({ ...offerIn(question), points: takesImages }),
    toolOf(remarkName('note', actions), 'keep a new fact to the end of the task; call it beside a command', noteInput),
    ...(recording ? [toolOf(remarkName('basis', actions), 'call it first in every reply', basisSchema)] : []),
  ];
}

/**
 * What the last of a step's replies decides, with the remarks of them all. Nothing if it holds only remarks, as from a
 * model that makes one call at a time. Throws an error of kind `invalid` that says what to change.
 */
export function decisionIn(replies: TurnReply[], question: StepQuestion): Decision | undefined {
  const { text = '', calls = [] } = replies.at(-1) ?? {};
  for (const { name, input } of calls) {
    if (!isRecord(input)) throw invalid(`The arguments of ${name} are not a JSON object.`);
    if (name === remarkName('note', question.actions) && typeof input.text !== 'string')
      throw invalid(`${name} needs its text, as a string.`);
  }
  const commands = calls.filter((call) => !isRemark(call, question.actions));
  if (calls.length && !commands.length) return undefined;
  if (!calls.length && !jsonIn(text).length)
    throw invalid('Text alone does nothing. Call a tool, or finish if there is nothing left to do.');

  const decision = commands.length
    ? decisionOf({ actions: commands.map((call) => actionIn(call, question)) }, question)
    : parseDecision(text, question);
  return withRemarks(decision, replies, question);
}

function actionIn({ name, input }: ToolCall, { actions }: StepQuestion): object {
  if (!actions.names.includes(name)) throw invalid(`There is no tool "${name}".`);
  return { ...Object(input), command: name };
}

function inputsOf(remark: string, replies: TurnReply[], { actions }: StepQuestion): Array<Record<string, unknown>> {
  const calls = replies.flatMap((reply) => reply.calls ?? []);
  return calls.flatMap(({ name, input }) => (name === remarkName(remark, actions) && isRecord(input) ? [input] : []));
}

/** All that these replies note, and `more`, each text once. */
export function noteIn(replies: TurnReply[], question: StepQuestion, more?: string): string {
  const texts = [...inputsOf('note', replies, question).map(({ text }) => text), more];
  const trimmed = texts.flatMap((text) => (typeof text === 'string' ? text.trim() : []));
  return [...new Set(trimmed)].join('\n').trim();
}

function withRemarks(decision: Decision, replies: TurnReply[], question: StepQuestion): Decision {
  const notes = inputsOf('note', replies, question);
  const note = noteIn(replies, question, decision.note);
  const replacesNotes = note && question.mayReplaceNotes && notes.some(({ replaceNotes }) => replaceNotes === true);
  // One statement that cannot be read leaves the whole unknown.
  const bases = [...inputsOf('basis', replies, question).map(parseBasis), ...(decision.basis ? [decision.basis] : [])];
  const basis = bases.length > 0 && bases.every((each) => each !== undefined) && mergeBases(bases);
  return { ...decision, ...(note && { note }), ...(replacesNotes && { replacesNotes }), ...(basis && { basis }) };
}

function invalid(message: string): TabwrightError {
  return new TabwrightError('invalid', message);
}
