import { type DecideContext, Inference } from 'tabwright';
import { type ScriptedReply, scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { warnNearLimit } from '../../src/agent/near-limit.ts';
import { Meter } from '../../src/core/usage.ts';
import { agentOn, click, finish, observation, stepOf } from './fixtures.ts';

const noting = (note: string) => stepOf(click('e1'), 'Clicked.', { note });
const LONG = `${'The invoice is still open. '.repeat(200)}THE END`;
const idle = Array.from({ length: 80 }, () => stepOf(click('e1'), 'Clicked.'));

describe.for([true, false])('with tools: %s', (tools) => {
  async function decide(history: DecideContext['history'], reply: ScriptedReply = finish) {
    const model = scriptedModel([reply], { tools });
    // A conversation is then compacted at once, so that only what is remembered remains.
    const decision = await new Inference(model, { compactAt: 1 }).decide({ goal: 'Buy it', observation, history });
    return { decision, text: model.requests[0]?.text ?? '' };
  }

  test("notes and the user's answers outlive their steps, whole", async () => {
    const asked = stepOf({ command: 'ask_user', question: 'Which size?' }, `The user answered: ${LONG}`);
    const { text } = await decide([asked, noting(LONG), ...idle]);
    expect(text).toContain(`1. Which size? The user answered: ${LONG}\n2. Note: ${LONG}\n`);
    expect(text).not.toContain('Your notes take');
  });

  test('the model is told of a note that does not fit, and only then may replace them all', async () => {
    const full = [noting('First'), ...Array.from({ length: 7 }, () => noting(LONG))];
    const input = { text: 'All are open', replaceNotes: true };
    const replacing = tools
      ? {
          text: '',
          calls: [
            { id: 'a', name: 'note', input },
            { id: 'b', name: 'back', input: {} },
          ],
        }
      : JSON.stringify({ actions: [{ command: 'back' }], note: input.text, replaceNotes: true });
    const { decision, text } = await decide(full, replacing);
    expect(text).toMatch(/1\. Note: First.*of the 8000 tokens.*note of step 8 did not fit and is NOT kept/s);

    const after = await decide([
      ...full,
      { ...stepOf(click('e1'), 'Went back.'), decision: { ...decision, turn: undefined } },
      ...idle,
    ]);
    expect(after.text.match(/Note: .*|Your notes take/g)).toEqual(['Note: All are open']);
    expect((await decide([noting('First')], replacing)).decision.replacesNotes).toBeUndefined();
  });
});

test('a run warns the model of its last steps, and returns what it had gathered until it is resumed', async () => {
  const adding = (note: string) => ({ actions: [click('Add')], note });
  const script = { command: 'script', code: 'return [1, 2]' };
  const model = scriptedModel([adding('One'), script, adding('Two'), adding('Three'), finish], { tools: true });
  const { agent, url } = await agentOn('<button onclick="out.textContent++">Add</button><p id="out">0</p>', {
    model,
    // A hook that gives only actions does not cost the model its note.
    hooks: { beforeStep: ({ decision }) => ({ actions: decision.actions }) },
  });
  const run = await agent.run('Count', { url, limits: { maxSteps: 4 } });
  expect(model.requests.map(({ text }) => text.includes('leave about 1 step'))).toEqual([false, false, false, true]);
  expect(run).toMatchObject({ status: 'stopped', gathered: { notes: ['One', 'Two', 'Three'], data: [[1, 2]] } });
  expect(await agent.resume(run.id)).not.toHaveProperty('gathered');
});

test('the warning comes for tokens, dollars and time too', () => {
  const usage = { inputTokens: 900, outputTokens: 100, calls: 1, costUsd: 0.01 };
  const taken = idle.slice(0, 10).map((step) => ({ ...step, usage, durationMs: 1_000 }));
  const meters = [
    new Meter({ maxTokens: 2_500 }),
    new Meter({ maxCostUsd: 0.025 }),
    new Meter({}, undefined, { remainingMs: 2_500 }),
  ];
  for (const meter of meters) expect(warnNearLimit(taken, 30, meter)).toEqual([expect.stringContaining('2 steps')]);
  expect(warnNearLimit(taken, 30, new Meter({ maxTokens: 9_000 }))).toEqual([]);
});
