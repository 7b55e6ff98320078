import { type AgentOptions, createAgent, type Planner } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { describe, expect, it } from 'vitest';
import { ChallengeHandover } from '../../src/planners/challenge.ts';
import { findChallenge } from '../../src/planners/challenge-signs.ts';
import { newPage, open } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const FORM = '<h1>Sign in</h1><input aria-label="Email"><button>Continue</button>';
const WIDGET = '<iframe title="reCAPTCHA" src="/box"></iframe>';
const LINKS = Array.from({ length: 20 }, (_, at) => `<a href="/${at}">Story ${at}</a>`).join(' ');
const SMALL_PRINT = '<a href="/privacy">Privacy</a> <a href="/terms">Terms</a>';
const FRAMES = {
  '/box': `<label><input type=checkbox> I'm not a robot</label>${SMALL_PRINT}`,
  '/solved': `<label><input type=checkbox checked> I'm not a robot</label><button>Help</button>${SMALL_PRINT}`,
  '/success': `Success! ${SMALL_PRINT}`,
  '/badge': `protected by reCAPTCHA ${SMALL_PRINT}`,
  '/recaptcha/api2/bframe': 'Ampeln auswählen <button>1</button><button>2</button><button>Weiter</button>',
};
const DONE = { command: 'finish', status: 'succeeded', message: 'Done.' };

describe('recognising a challenge', () => {
  it.each([
    ['a widget by the name of its frame', FORM + WIDGET, 'wall'],
    ['a puzzle by the address of its frame', `${LINKS}<iframe src="/recaptcha/api2/bframe"></iframe>`, 'wall'],
    ['a picture to copy out', `${FORM}<input aria-label="Type the characters you see">`, 'wall'],
    ['a demand in words, which is left to the model', '<p>Press and hold to confirm you are a human.</p>', 'widget'],
    [
      'a picture to copy out, in any language',
      `${FORM}<p><canvas id="captcha-bild"></canvas><input aria-label="Sicherheitscode">`,
      'wall',
    ],
    ['no field for the key of one', '<input aria-label="Schlüssel" name="captcha_key">'],
    ['a check of the browser', '<title>Just a moment</title>Checking your browser before you go on.', 'check'],
    ['a widget on a busy page', LINKS + WIDGET, 'widget'],
    ['no solved widget', `Verify you are human ${FORM}<iframe title="reCAPTCHA" src="/solved"></iframe>`],
    [
      'no widget that passed by itself',
      'Verify you are human <iframe title="Security challenge" src="/success"></iframe>',
    ],
    ['no badge of an invisible one', `${FORM}<iframe title="reCAPTCHA" src="/badge"></iframe>`],
    ['no hidden one', `${FORM}<div style="visibility: hidden">${WIDGET}</div>`],
    ['no answered picture', `${FORM}<input aria-label="Captcha" value="x7kq">`],
    ['no article about them', `<title>CAPTCHA</title><p>Sites ask you to prove you are human.</p>${LINKS}`],
    ['no search for the words', '<input aria-label="Search" value="verify you are human">'],
    [
      'no settings for one',
      '<label><input type=checkbox> Enable CAPTCHA</label><input aria-label="reCAPTCHA site key">',
    ],
  ])('sees %s', async (_, html, kind?) => {
    const { page, perception } = await open({ '/': html, ...FRAMES });
    await page.waitForLoadState();
    expect(findChallenge(await perception.observe())?.kind).toBe(kind);
  });
});

async function agentAt(html: string, options: AgentOptions) {
  const site = await serve({ '/': html, ...FRAMES });
  const page = await newPage();
  await page.goto(site.url);
  return { page, agent: createAgent({ page, ...options }), box: page.frameLocator('iframe').locator('input') };
}

describe('a run that meets a challenge', () => {
  it('asks the user, and goes on once they have solved it', async () => {
    const model = scriptedModel([DONE]);
    const askUser = () => box.check().then(() => 'done');
    const { agent, box } = await agentAt(FORM + WIDGET, { model, askUser });
    const run = await agent.run('Sign in');
    expect(run.status).toBe('succeeded');
    expect(run.steps.map(({ decision }) => decision.actions[0].command)).toEqual(['ask_user', 'finish']);
  });

  it('pauses when nobody answers, or fails if told to', async () => {
    const { agent, page } = await agentAt(FORM + WIDGET, { model: scriptedModel([]) });
    const pending = { kind: 'question', question: expect.stringContaining('CAPTCHA') };
    expect(await agent.run('Sign in')).toMatchObject({ status: 'paused', pending });
    const failing = createAgent({ page, model: scriptedModel([]), onChallenge: 'fail' });
    expect(await failing.run('Sign in')).toMatchObject({ status: 'failed', error: { kind: 'challenge' } });
  });

  it('does not let the model answer it, even after the user has not', async () => {
    const model = scriptedModel(() => ({ command: 'click', target: 'not a robot' }));
    const { agent, box } = await agentAt(FORM + WIDGET, { model, askUser: () => 'done' });
    expect((await agent.run('Sign in')).error).toEqual({
      kind: 'challenge',
      message: expect.stringContaining('still shows'),
    });
    expect(await box.isChecked()).toBe(false);
  });

  it('works around a widget on a busy page until the model reaches for it', async () => {
    const reach = { command: 'check', target: { name: "I'm not a robot" } };
    const model = scriptedModel([DONE, [{ command: 'type', target: 'Email', text: 'ann' }, reach], reach]);
    const { agent, page, box } = await agentAt(LINKS + FORM + WIDGET, { model });
    expect((await agent.run('Count the stories')).status).toBe('succeeded');
    expect(model.requests[0].text).toContain('Never answer it yourself');
    expect((await agent.run('Sign in')).status).toBe('paused');
    expect([await page.inputValue('input'), await box.isChecked()]).toEqual(['ann', false]);
  });

  it('is not stopped by a short page that only speaks of one', async () => {
    const model = scriptedModel([{ command: 'click', target: 'Helpful' }, DONE]);
    const { agent } = await agentAt('<p>Some sites ask you to prove you are human.<p><button>Helpful</button>', {
      model,
    });
    expect((await agent.run('Rate the article')).status).toBe('succeeded');
  });

  it('can still be asserted on', async () => {
    const { agent } = await agentAt(FORM + WIDGET, { model: scriptedModel([DONE]) });
    expect((await agent.assert('A CAPTCHA is shown')).status).toBe('succeeded');
  });

  it('waits a while for a check of the browser before it asks, and passes on how the run ended', async () => {
    const concluded: unknown[] = [];
    const inner: Planner = {
      decide: async () => ({ actions: [DONE] }),
      conclude: async (run) => void concluded.push(run),
    };
    const frames = [{ name: 'Security challenge', url: 'http://127.0.0.1/check' }];
    const planner = new ChallengeHandover(inner);
    const observation = { url: 'http://127.0.0.1/', title: '', text: 'Checking your browser', elements: [], frames };
    const history = [];
    while (history.length < 4)
      history.push({
        observation,
        decision: await planner.decide({ goal: 'Look', observation, history }),
        results: [],
      });
    expect(history.map(({ decision }) => decision.actions[0].command)).toEqual(['wait', 'wait', 'wait', 'ask_user']);
    await planner.conclude({ id: 'run' } as never);
    expect(concluded).toEqual([{ id: 'run' }]);
  });
});
