import { Agent, createEvents, Inference, RecoveryPlanner } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { expect, test } from 'vitest';
import { FINISH } from '../scripts/agent.ts';
import { open } from '../support/browser.ts';

test.each([
  ['{"kind":"covered","confidence":0.99}', { kind: 'covered', confidence: 0.6, remedy: 'rewrite' }],
  [new Error('overloaded'), { kind: 'unknown', confidence: 0, remedy: 'observe' }],
])('a failure that no rule knows is put to the model, which answers %s', async (answer, expected) => {
  const { perception, executor } = await open('<button>Save</button>');
  const error = { kind: 'unknown', message: 'The kiosk said E41.' } as const;
  executor.use(async ({ command }, next) =>
    command === 'click' ? { ok: false, message: error.message, pageChanged: false, error } : next(),
  );
  const model = scriptedModel([{ command: 'click', target: 'Save' }, answer, FINISH]);
  const inference = new Inference(model);
  const events = createEvents();
  const heard: unknown[] = [];
  events.on('recovery', (event) => heard.push(event));
  const planner = new RecoveryPlanner(inference, { inference, events });

  expect((await new Agent({ perception, executor, planner, events }).run('Save')).status).toBe('succeeded');
  expect(model.requests[1]?.text).toContain('E41');
  expect(heard).toMatchObject([expected]);
});
