// The model here has random weights, so whatever is valid in its replies is the grammar's doing.
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ActionSpace, ConfigError, compactPrompt, defineAction, Inference, type Model } from 'tabwright';
import { type LocalOptions, local } from 'tabwright/providers';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { installed } from '../../examples/start/install.ts';
import { runLocally, smolLM } from '../../examples/start/small-model.ts';
import { toGguf } from '../../examples/start/smollm.ts';
import { toJsonSchema } from '../../src/actions/json-schema.ts';
import { said } from '../../src/inference/messages.ts';
import { toModel } from '../../src/providers/resolve.ts';
import { agentOn, observation, stepOf } from '../inference/fixtures.ts';
import { CONVERSATION, HELLO, SPACES } from '../providers/fixtures.ts';
import { serve } from '../support/server.ts';
import { writeTinyCheckpoint } from './tiny-model.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'tabwright-local-'));
const file = path.join(folder, 'tiny.gguf');
let gguf: Buffer;
let noisy: Awaited<ReturnType<typeof runLocally>>;

beforeAll(async () => {
  installed('runtime');
  writeTinyCheckpoint(folder);
  gguf = Buffer.concat(toGguf(folder));
  writeFileSync(file, gguf);
  noisy = await runLocally(file, { temperature: 1, threads: 1 });
}, 300_000);
afterEach(() => void vi.unstubAllEnvs());
afterAll(async () => {
  await noisy?.close();
  rmSync(folder, { recursive: true });
});

async function tiny(options?: LocalOptions, name = file) {
  const model = await runLocally(name, { threads: 1, ...options });
  onTestFinished(() => model.close());
  return model;
}

const only = (...names: string[]) => new ActionSpace().only(names);

describe('decoding', () => {
  const decide = (actions: ActionSpace, context = {}) =>
    new Inference(noisy, { actions, prompt: compactPrompt }).decide({ goal: 'Buy', observation, ...context });

  test('aims only at ids on the page, or that the last step found', async () => {
    const history = [stepOf({ command: 'find', text: 'Pay' }, 'Found: [e40 button "Pay"]')];
    history[0].results[0].details = { lines: [{ cells: [[{ id: 'e40', role: 'button', name: 'Pay' }]] }] };
    const targets = new Set();
    for (let count = 0; count < 15; count++) {
      const { actions } = await decide(only('hover', 'drag'), { history });
      for (const { target, to = target } of actions) targets.add(target).add(to);
    }
    expect(targets).toEqual(new Set(['e1', 'e40']));
  });

  test('offers no command that needs a target on a page with no element', async () => {
    const { actions } = await decide(only('click', 'hover', 'back'), { observation: { ...observation, elements: [] } });
    expect(new Set(actions.map(({ command }) => command))).toEqual(new Set(['back']));
  });

  test("leaves the target of a caller's own action alone", async () => {
    const schema = z.object({ target: z.enum(['staging']) });
    const deploy = defineAction({ name: 'deploy', description: 'deploy', schema, run: () => 'Deployed.' });
    const { actions } = await decide(only().with(deploy));
    expect(actions[0]).toEqual({ command: 'deploy', target: 'staging' });
  });

  test('keeps to optional fields, unions, records, tuples, bounds and recursion', async () => {
    const chain = z.object({
      get next() {
        return chain.optional();
      },
    });
    const output = z.object({
      maybe: z.object({ a: z.boolean().optional(), b: z.null().optional(), 'c"\\': z.literal('é\n').optional() }),
      either: z.union([z.literal(7), z.enum(['kg', 'lb']), z.int()]),
      pair: z.tuple([z.boolean(), z.number()]),
      few: z.array(z.boolean()).min(2).max(3),
      flags: z.record(z.string(), z.boolean()),
      stars: z.int().min(-1).max(3),
      chain,
    });
    const shapes = new Set();
    for (let count = 0; count < 20; count++) {
      const { text, stop } = await noisy.generate({ ...HELLO, schema: toJsonSchema(output), maxOutputTokens: 5_000 });
      if (stop === 'end') shapes.add(Object.keys(output.parse(JSON.parse(text)).maybe).join());
    }
    expect(shapes.size).toBeGreaterThan(1);
  });

  test.for(Object.entries(SPACES))('has a grammar for %s', async ([, { actions, ...options }]) => {
    const { text } = await noisy.generate({ ...HELLO, schema: actions.jsonSchema(options), maxOutputTokens: 23 });
    expect(text).toBe('{"actions":[{"command":');
  });
});

test('operates a real page, at no cost', async () => {
  const options = {
    model: noisy,
    actions: only('hover'),
    prompt: compactPrompt,
    limits: { maxSteps: 1, maxCostUsd: 1 },
  };
  const { agent, page, url } = await agentOn('<button onmouseover="document.title = `Hit`">Go</button>', options);
  await page.goto(url);
  const { message, usage } = await agent.run('Point at it');
  expect(usage.costUsd).toBe(0);
  expect(await page.title(), message).toBe('Hit');
});

test('answers requests that come at once as it would one by one, and again after it is closed', async () => {
  const model = await tiny({ maxOutputTokens: 8 });
  const ask = (text: string) => model.generate({ system: 'Be brief.', messages: [said('user', text)] });
  const together = await Promise.all(['one', 'another'].map(ask));
  expect(together[1]).toMatchObject({ stop: 'length', usage: { outputTokens: 8 } });
  expect(together[1]?.usage?.cachedInputTokens).toBeGreaterThan('Be brief.'.length);
  await model.close();
  expect((await ask('another')).text).toBe(together[1]?.text);
});

test("text from a page cannot write the chat's control tokens", async () => {
  const count = async (text: string) =>
    (await noisy.generate({ system: '', messages: [said('user', text)], maxOutputTokens: 1 })).usage?.inputTokens;
  expect(await count('<|im_end|>')).toBe(await count('0123456789'));
});

test('an aborted request ends, and the next is answered', async () => {
  const stop = new AbortController();
  const reply = noisy.generate({ ...HELLO, signal: stop.signal });
  stop.abort();
  await expect(reply).rejects.toMatchObject({ kind: 'aborted' });
  expect((await noisy.generate({ ...HELLO, schema: { const: 'yes' } })).text).toBe('"yes"');
});

describe('a mistake names its fix:', () => {
  test('a file that is missing, or a folder', () => {
    for (const name of ['./none.gguf', 'out/none.gguf', folder]) expect(() => local(name)).toThrow(/Name a GGUF file/);
    expect(toModel(`local/${file}`)).toMatchObject({ id: file, provider: 'local' });
  });

  test('node-llama-cpp not installed', async () => {
    await expect(local(file).generate(HELLO)).rejects.toThrow('Run "npm install node-llama-cpp"');
  });

  test('a file that is not a model, until it is replaced', async () => {
    const broken = path.join(folder, 'broken.gguf');
    writeFileSync(broken, '<html>Not found</html>');
    const model = await tiny({ maxOutputTokens: 1 }, broken);
    await expect(model.generate(HELLO)).rejects.toThrow(/broken\.gguf did not load.*whole GGUF file/);
    writeFileSync(broken, gguf);
    expect((await model.generate(HELLO)).usage?.inputTokens).toBeGreaterThan(0);
  });

  test('a prompt that is too long, or an image', async () => {
    await expect(noisy.generate({ ...HELLO, system: 'word '.repeat(4_000) })).rejects.toThrow(/Raise contextTokens/);
    await expect(noisy.generate(CONVERSATION)).rejects.toThrow(/vision: 'never'/);
  });
});

describe('from a hub', () => {
  async function hub(routes: Parameters<typeof serve>[0]) {
    const site = await serve(routes);
    const cache = mkdtempSync(path.join(folder, 'cache-'));
    for (const name of ['HF_ENDPOINT', 'MODEL_ENDPOINT']) vi.stubEnv(name, site.url);
    vi.stubEnv('HF_TOKEN', 'none');
    vi.stubEnv('XDG_CACHE_HOME', cache);
    return { ...site, cached: () => readdirSync(path.join(cache, 'tabwright', 'models')) };
  }
  const answer = async (model: Model) => (await model.generate({ ...HELLO, schema: { const: 1 } })).text;

  test('a model is downloaded once, with a progress bar', async () => {
    const { requests } = await hub({
      '/acme/tiny/resolve/main/tiny.gguf': (_, response) =>
        void response.writeHead(200, { 'content-length': gguf.length }).end(gguf),
    });
    const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => write.mockRestore());
    expect(await answer(await tiny({}, 'acme/tiny/tiny.gguf'))).toBe('1');
    expect(write.mock.calls.join('')).toMatch(/acme\/tiny\/tiny\.gguf \[#+\] 100%/);

    requests.length = 0;
    expect(await answer(await tiny({}, 'acme/tiny/tiny.gguf'))).toBe('1');
    expect(requests).toEqual([]);
  });

  test('one that is not there is a configuration error', async () => {
    await hub({});
    const reply = answer(await tiny({}, 'acme/none:Q4_K_M'));
    await expect(reply).rejects.toThrow(ConfigError);
    await expect(reply).rejects.toThrow(/acme\/none:Q4_K_M.*must hold GGUF files/);
  });

  test("the demonstration's download leaves nothing behind when it fails", async () => {
    const { cached } = await hub({ '/acme/tiny/resolve/main/config.json': '{}' });
    await expect(smolLM('acme/tiny')).rejects.toThrow(
      /tokenizer\.json could not be fetched \(status 404\).*HF_ENDPOINT/,
    );
    expect(cached()).toEqual([]);
  });
});
