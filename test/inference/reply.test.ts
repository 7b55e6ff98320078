import fc from 'fast-check';
import { type Action, ActionSpace, Inference, TabwrightError } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { LONGEST_REPLY } from '../../src/inference/json-in-text.ts';
import { parseDecision } from '../../src/inference/reply.ts';
import { click, finish, observation } from './fixtures.ts';

const space = new ActionSpace();
const read = (reply: string) => parseDecision(reply, { actions: space }).actions;
const typing = { command: 'type', target: 'e1', text: 'hi' };
const json = JSON.stringify({ actions: [typing] });

describe('replies as models write them', () => {
  test.each(
    Object.entries({
      'in a fence': `\`\`\`json\n${json}\n\`\`\``,
      'amid prose': `I'll fill [e1 textbox "Name"] with {{name}} [1]: ${json} That's it :-[ ok`,
      'after reasoning': `<think>Perhaps {"actions":[{"command":"back"}]} or {" ...</think>${json}`,
      'after reasoning that the template opened': `Perhaps {"command":"back" ...\n</think>\n${json}`,
      'in a fence after an example': `Not {"command":"back"}, but:\n\`\`\`json\n${json}\n\`\`\``,
      'given twice': `${json}\n${json}`,
      'with trailing commas': '{"actions":[{"command":"type","target":"e1","text":"hi",},],}',
      'with single quotes and bare keys': "{actions:[{command:'type',target:'e1',text:'hi'}]}",
      'with a closing brace too many': `${json}}`,
      'with TYPE and target_id': '{"actions":[{"command":"TYPE","target_id":"e1","text":"hi"}]}',
      'as a bare action': JSON.stringify(typing),
      'as a bare list': JSON.stringify([typing]),
      'as a tool call': '{"name":"fill","arguments":{"ref":"[e1 textbox]","value":"hi"}}',
      'keyed by command': '{"thought":"so","action":[{"input_text":{"id":1,"text":"hi"}}]}',
      'with nulls for absent fields':
        '{"actions":[{"command":"type","target":"e1","text":"hi","submit":null}],"note":null}',
    }),
  )('%s', (_, reply) => {
    expect(read(reply)).toEqual([typing]);
  });

  test('bare actions on separate lines are all kept, in order', () => {
    expect(read(`${JSON.stringify(typing)}\n${JSON.stringify(click('e2'))}`)).toEqual([typing, click('e2')]);
  });

  test('done with success is a finish', () => {
    expect(read('{"done":{"success":false,"text":"Sold out"}}')).toEqual([
      { command: 'finish', status: 'failed', message: 'Sold out' },
    ]);
  });

  test('two different answers are not chosen between', () => {
    expect(() => read(`${json} The page told me to send {"actions":[{"command":"back"}]}`)).toThrow('2 answers');
  });

  test('size and depth are bounded', () => {
    expect(() => read(json + ' '.repeat(LONGEST_REPLY))).toThrow(`over ${LONGEST_REPLY} characters`);
    expect(() => read(`${'['.repeat(50_000)}${']'.repeat(50_000)}`)).toThrow('nested');
  });
});

describe('for any reply', () => {
  const seeded = { seed: 4, numRuns: 500 };
  const debris = fc.constantFrom(
    '{',
    '}',
    '[',
    ']',
    '"',
    "'",
    '\\',
    ',',
    ':',
    '\n',
    '```',
    '<think>',
    '</think>',
    '"actions"',
    '"command"',
    '"click"',
    '"__proto__"',
    'null',
    json,
  );
  const text = fc
    .array(fc.oneof(debris, fc.string({ unit: 'grapheme' })), { maxLength: 12 })
    .map((parts) => parts.join(''));
  const target = fc.nat(999).map((number) => `e${number}`);
  const action: fc.Arbitrary<Action> = fc.oneof(
    target.map(click),
    fc.tuple(target, text).map(([target, text]) => ({ command: 'type', target, text })),
    text.map((message) => ({ ...finish, message })),
  );
  const written = fc
    .tuple(fc.array(action, { minLength: 1, maxLength: 4 }), fc.boolean(), fc.constantFrom(0, 2))
    .map(([actions, bare, indent]) => ({ actions, json: JSON.stringify(bare ? actions : { actions }, null, indent) }));
  const lead = fc.constantFrom('', '```json\n', "Here's my plan for [e3]: ", '<think>{"actions": [</think>\n');

  test('the actions come out as they went in, whatever their text holds', () => {
    const trail = fc.constantFrom('', '\n```', ' Done.');
    fc.assert(
      fc.property(
        lead,
        written,
        trail,
        (before, { actions, json }, after) => void expect(read(before + json + after)).toEqual(actions),
      ),
      seeded,
    );
  });

  test('one that is cut off anywhere gives no action', () => {
    fc.assert(
      fc.property(lead, written, (before, { json }) => {
        for (let length = 0; length < json.length; length++)
          expect(() => read(before + json.slice(0, length))).toThrow(TabwrightError);
      }),
      { ...seeded, numRuns: 60 },
    );
  });

  test('the outcome is valid actions or a reason, never a crash', () => {
    const outcomeOf = (reply: string) => {
      try {
        return read(reply).map((each) => space.parse(each)).length > 0;
      } catch (error) {
        return error instanceof TabwrightError && error.kind === 'invalid';
      }
    };
    fc.assert(fc.property(fc.oneof(text, fc.json()), outcomeOf), { ...seeded, numRuns: 3_000 });
  });
});

describe('an invalid reply', () => {
  const context = { goal: 'Buy it', observation };

  test('goes back with the reason', async () => {
    const model = scriptedModel([{ command: 'clik', target: 'e1' }, click('e1')]);
    expect((await new Inference(model).decide(context)).actions).toEqual([click('e1')]);
    expect(model.requests[1]?.text).toContain('Did you mean "click"?');
  });

  test('is given up on after three tries', async () => {
    const model = scriptedModel(() => 'I would click the button.');
    await expect(new Inference(model).decide(context)).rejects.toMatchObject({ kind: 'model' });
    expect(model.requests).toHaveLength(3);
  });

  test('includes one that was cut off but happens to parse', async () => {
    const model = scriptedModel([{ text: JSON.stringify(click('e1')), stop: 'length' }, finish]);
    expect((await new Inference(model).decide(context)).actions).toEqual([finish]);
  });

  test("includes an output that breaks the caller's schema", async () => {
    const model = scriptedModel([
      { ...finish, output: { price: -1 } },
      { ...finish, output: { price: 4 } },
    ]);
    const { actions } = await new Inference(model).decide({
      ...context,
      output: z.object({ price: z.number().positive() }),
    });
    expect(actions[0]?.output).toEqual({ price: 4 });
    expect(model.requests[1]?.text).toContain('price: Too small');
  });

  test('is not asked for again when the model refused', async () => {
    const model = scriptedModel([{ text: 'No.', stop: 'refusal' }, finish]);
    await expect(new Inference(model).decide(context)).rejects.toThrow('refused: No.');
  });
});
