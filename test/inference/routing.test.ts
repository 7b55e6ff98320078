import { type DecideContext, Inference } from 'tabwright';
import { type ScriptedReply, scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { click, finish, observation, stepOf } from './fixtures.ts';

const worked = stepOf(click('e1'), 'Clicked.');
const failed = stepOf(click('e1'), 'It is covered.', { ok: false });
const screenshot = { mediaType: 'image/jpeg', data: 'AAAA', width: 10, height: 10, scale: 1 } as const;

function routed(fastReply: ScriptedReply = finish) {
  const asked: string[] = [];
  const named = (id: string, reply: ScriptedReply = finish) =>
    scriptedModel(
      () => {
        asked.push(id);
        return reply;
      },
      { id },
    );
  return {
    asked,
    models: { main: named('main'), fast: named('fast', fastReply), vision: named('vision'), code: named('code') },
  };
}

test.each<[string, string, Partial<DecideContext>]>([
  ['a simple step', 'fast', {}],
  ['the step after a failure', 'main', { history: [failed] }],
  ['a step soon after a failure', 'main', { history: [failed, worked, worked] }],
  ['a step long after a failure', 'fast', { history: [failed, worked, worked, worked] }],
  ['a step that was warned', 'main', { notices: ['You are repeating yourself.'] }],
  ['a page over the budget', 'main', { observation: { ...observation, truncated: true } }],
  ['a long goal', 'main', { goal: 'Then compare the prices. '.repeat(40) }],
  ['a script', 'code', { purpose: 'scripts', commands: ['script', 'finish'], notices: ['Write one.'] }],
  ['a screenshot', 'vision', { observation: { ...observation, screenshot } }],
])('%s goes to %s, or to main if that is all there is', async (_, route, context) => {
  const { asked, models } = routed();
  await new Inference(models).decide({ goal: 'Buy it', observation, ...context });
  await new Inference({ main: models.main }).decide({ goal: 'Buy it', observation, ...context });
  expect(asked).toEqual([route, 'main']);
});

test.each<[string, ScriptedReply]>([
  ['writes nonsense', 'Hmm.'],
  ['fails', new Error('overloaded')],
  ['gives up', { ...finish, status: 'failed' }],
])('main takes over when the fast model %s', async (_, reply) => {
  const { asked, models } = routed(reply);
  expect((await new Inference(models).decide({ goal: 'Buy it', observation })).actions).toEqual([finish]);
  expect(asked).toEqual(['fast', 'main']);
});

test('a quick check stays with the fast model, even when its answer is no', async () => {
  const { asked, models } = routed({ ...finish, status: 'failed' });
  const inference = new Inference(models);
  await inference.decide({ goal: 'Check that the cart is empty', observation, commands: ['find', 'read', 'finish'] });
  await inference.ask({ system: '', text: 'Is it?', schema: z.object({}), quick: true }, {});
  await inference.ask({ system: '', text: 'Why?', schema: z.object({}) }, {});
  expect(asked).toEqual(['fast', 'fast', 'main']);
});

test('a wrong set of models is named as such', () => {
  const { main, fast } = routed().models;
  expect(() => new Inference({ fast } as never)).toThrow('main: is missing');
  expect(() => new Inference({ main, fsat: fast } as never)).toThrow('did you mean "fast"?');
});
