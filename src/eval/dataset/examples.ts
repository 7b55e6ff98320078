// Turns a run into training examples, one for each step that is worth copying.
import { createHash } from 'node:crypto';
import { checkRepetition } from '../../agent/repetition.ts';
import { isKind } from '../../core/errors.ts';
import type { Model, ModelRequest } from '../../core/model.ts';
import { placeholdersIn } from '../../core/placeholders.ts';
import type { DecideContext } from '../../core/planner.ts';
import type { Run } from '../../core/run.ts';
import type { Decision } from '../../core/step.ts';
import { Inference, type InferenceOptions } from '../../inference/inference.ts';

/** How prompts are built. Give the agent the same options when it runs the trained model. */
export type PromptOptions = Pick<InferenceOptions, 'prompt' | 'instructions' | 'actions'>;

export interface Example {
  messages: Array<{ role: 'system' | 'user' | 'assistant'; content: string }>;
  /** The index of the step in its run. */
  step: number;
  /** The step before it was a mistake. */
  recovery: boolean;
  /** Equal for examples that differ only in element ids, the port or the day. */
  key: string;
}

/** Steps that failed, or whose index is in `mistakes`, appear only as the history of later ones. */
export async function examplesOf(run: Run, options: PromptOptions, mistakes: number[] = []): Promise<Example[]> {
  const { goal, url, variables, steps } = run;
  const isBad = (index: number): boolean =>
    mistakes.includes(index) || steps[index]?.results.some(({ ok }) => !ok) === true;
  const written = placeholdersIn(JSON.stringify([goal, steps.map(({ decision }) => decision.actions)]));
  const secrets = [...new Set(written)].filter((name) => !Object.hasOwn(variables ?? {}, name));
  const examples: Example[] = [];
  for (const [step, { observation, decision, results }] of steps.entries()) {
    if (isBad(step) || !results.length) continue;
    const history = steps.slice(0, step);
    const done = { actions: decision.actions.slice(0, results.length), ...(decision.note && { note: decision.note }) };
    const context = { goal, url, variables, secrets, observation, history, notices: checkRepetition(history) };
    const messages = await conversation(context, done, options);
    if (messages) examples.push({ messages, step, recovery: isBad(step - 1), key: keyOf(messages) });
  }
  return examples;
}

/**
 * Asks a real `Inference`, whose model answers with `decision`. So the prompt is the one that a run would send, and a
 * reply that a run would reject yields no example.
 */
async function conversation(
  context: DecideContext,
  decision: Decision,
  { prompt, instructions, actions }: PromptOptions,
): Promise<Example['messages'] | undefined> {
  const reply = JSON.stringify(decision);
  let asked: ModelRequest | undefined;
  const model: Model = {
    id: 'dataset',
    async generate(request) {
      asked ??= request;
      return { text: reply, usage: { inputTokens: 0, outputTokens: 0 } };
    },
  };
  const accepted = await new Inference(model, { prompt, instructions, actions })
    .decide(context)
    .catch((error) => (isKind(error, 'model', 'policy') ? undefined : Promise.reject(error)));
  if (!accepted || !asked) return undefined;
  return [
    ...(asked.system ? [{ role: 'system' as const, content: asked.system }] : []),
    ...asked.messages.map(({ role, content }) => ({
      role,
      content: content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n\n'),
    })),
    { role: 'assistant', content: reply },
  ];
}

function keyOf(messages: Example['messages']): string {
  const order = new Map<string, number>();
  const text = messages
    .map(({ content }) => content)
    .join('\n')
    .replace(/^Today is .*|(?<=127\.0\.0\.1):\d+/gm, '')
    .replace(/\be\d+\b/g, (id) => `e${order.get(id) ?? order.set(id, order.size).size - 1}`);
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}
