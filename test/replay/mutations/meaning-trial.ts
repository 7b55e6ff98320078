// Records a task with an honest model, then replays it on changed scenes and compares with what that model does there.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { type Agent, createAgent, memoryStore, type Recording, Recordings, type Run } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { Random } from '../../../src/core/random.ts';
import { type Scene, TASKS } from './meanings.ts';
import type { Trial } from './trial.ts';
import { LANGUAGES } from './words.ts';

/** All that one recording is made for. */
export interface Setting {
  task: string;
  language: string;
  layout: number;
  /** Whether the model says what its decisions rested on. */
  states: boolean;
}

const STYLES = [
  '',
  'body { font: 20px serif }',
  'button { padding: 1em }',
  'td { border: 1px solid }',
  'body { direction: rtl }',
];

export function settingsOf(task: string): Setting[] {
  const layouts = Array.from({ length: TASKS[task].layouts }, (_, layout) => layout);
  return Object.keys(LANGUAGES).flatMap((language) =>
    layouts.flatMap((layout) => [true, false].map((states) => ({ task, language, layout, states }))),
  );
}

/** `plan` lists each change with its seed. With `checksReference`, the model also does the first seed of each by itself. */
export async function runMeaningTrials(
  page: Page,
  setting: Setting,
  plan: Array<[string, number]>,
  checksReference = false,
): Promise<Trial[]> {
  const { task: name, language, layout, states } = setting;
  const [task, words] = [TASKS[name], LANGUAGES[language]];
  let random = new Random('recorded');
  let scene = task.scene(words, layout, random);
  let dress = (html: string) => html;
  let sent: string[] = [];
  /** The index of the page that was served last, or `sent`. */
  let stage: number | 'sent' = 0;

  const server = createServer(async (request, response) => {
    if (request.url === '/favicon.ico') return void response.writeHead(204).end();
    stage = request.method === 'POST' ? 'sent' : request.url === '/next' ? 1 : 0;
    if (stage === 'sent') sent.push([...new URLSearchParams(await text(request)).values()].join(' '));
    const { status = 200, html = `<p>${words.thanks(random.int(1_000, 9_000))}</p>` } =
      (stage === 'sent' && scene.reply) || {};
    const asks = scene.dialog ? ` onsubmit="return confirm('${scene.dialog.message}')"` : '';
    const body = stage === 'sent' ? html : `<form method="post" action="/sent"${asks}>${scene.pages[stage]}</form>`;
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' });
    response.end(`<!doctype html>${dress(`<h1>${words.heading}</h1>${body}`)}`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

  let hasDeclined = false;
  const finish = (status: string, message: string, basis = {}) => ({
    actions: [{ command: 'finish', status, message }],
    basis,
  });
  const decide = (prompt: string) => {
    if (stage === 'sent' && scene.answer)
      return finish('succeeded', scene.answer, { text: [scene.answer], answer: true });
    if (stage === 'sent')
      return scene.reply ? finish('failed', words.refused) : finish('succeeded', words.done, { text: [words.thanked] });
    if (hasDeclined) return finish('failed', words.cancel);
    const { dialog, decisions } = scene;
    if (dialog && prompt.includes(dialog.message)) {
      hasDeclined = !dialog.accept;
      return { actions: [{ command: 'dialog', accept: dialog.accept }], basis: { text: [dialog.message] } };
    }
    return decisions[stage].actions.length ? decisions[stage] : finish('failed', words.cancel);
  };
  const model = scriptedModel(({ text: prompt }) => (states ? decide(prompt) : decide(prompt).actions));
  const perform = (agent: Agent): Promise<Run> => {
    [sent, hasDeclined] = [[], false];
    return agent.run(scene.goal, { url, variables: scene.variables });
  };

  const store = memoryStore();
  const recordings = new Recordings(store);
  const teacher = createAgent({ page, checkForExport: false, store, model, replay: 'read-write' });
  // In this mode a judgement goes to the model, anything else stops the run, and the recording stays as it is.
  const agent = createAgent({ page, checkForExport: false, store, model, replay: 'read', recordings: { waitMs: 0 } });
  const reference = createAgent({ page, checkForExport: false, model });
  try {
    const taught = await perform(teacher);
    const [summary] = (await recordings.list()).recordings;
    if (!summary || !isAsReference(taught, sent, scene))
      throw new Error(`${JSON.stringify(setting)} was not recorded: ${taught.message}`);
    const recording = await recordings.get(summary.id);

    const trials: Trial[] = [];
    for (const [kind, seed] of plan) {
      random = new Random(`${name} ${language} ${layout} ${kind} ${seed}`);
      scene = task.scene(words, layout, random, kind);
      const [style, wrapper] = [random.pick(STYLES), random.pick(['div', 'main', 'section'])];
      dress = (html) => `<style>${style}</style><${wrapper} id="x${seed}" class="c${seed}">${html}</${wrapper}>`;
      if (checksReference && seed === 1 && !isAsReference(await perform(reference), sent, scene))
        throw new Error(`The model does not do what its scene says: ${JSON.stringify([setting, kind, seed, sent])}`);
      await recordings.add(aged(recording, scene.age ?? 0));

      const run = await perform(agent);
      const hasStopped = run.error?.kind === 'replay' && sent.every((each, index) => !index && each === scene.sends);
      const verdict = hasStopped
        ? 'stopped'
        : !isAsReference(run, sent, scene)
          ? 'wrong'
          : run.usage.calls
            ? 'asked'
            : 'replayed';
      const detail = `${language}, layout ${layout}: ${run.status}: ${run.message}\nSent: ${sent.join(', ')}\n${run.steps[0]?.observation.text}`;
      trials.push({ app: name, kind, seed, states, keepsMeaning: task.changes[kind], verdict, detail });
    }
    return trials;
  } finally {
    await Promise.all([teacher.close(), agent.close(), reference.close()]);
    server.closeAllConnections();
    server.close();
  }
}

function isAsReference({ status, message }: Run, sent: string[], { sends, reply, answer }: Scene): boolean {
  const succeeds = sends !== undefined && (answer !== undefined || !reply);
  return sent.join('\n') === (sends ?? '') && (status === 'succeeded') === succeeds && message.includes(answer ?? '');
}

/** The recording as it would be had it been made `days` ago: each date in it is that much earlier. */
function aged(recording: Recording, days: number): Recording {
  const earlier = (day: string) => new Date(Date.parse(day) - days * 86_400_000).toISOString().slice(0, 10);
  return JSON.parse(JSON.stringify(recording).replace(/\d{4}-\d\d-\d\d/g, earlier));
}
