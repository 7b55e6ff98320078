import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createAgent } from 'tabwright';
import { datasetFromRuns, evaluate, generateDataset, mergeDatasets } from 'tabwright/eval';
import { scriptedModel } from 'tabwright/testing';
import { afterAll, describe, expect, it } from 'vitest';
import { compactPrompt } from '../../src/inference/compact-prompt.ts';
import { sharedBrowser } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { DONE, pressTask } from './tasks.ts';

const root = mkdtempSync(path.join(tmpdir(), 'tabwright-dataset-'));
afterAll(() => rmSync(root, { recursive: true }));

const at = (name: string) => path.join(root, name);
const text = (out: string, file = 'train') => readFileSync(path.join(at(out), `${file}.jsonl`), 'utf8');
const lines = (out: string, file = 'train') =>
  text(out, file)
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const generate = async (out: string, options) =>
  generateDataset({ out: at(out), validation: 0, mistakes: 0, browser: await sharedBrowser(), ...options });

describe('generateDataset', () => {
  it('writes the very prompts of a run, but for ids and the port', async () => {
    const shared = { suite: [pressTask()], seeds: 1, firstSeed: 5 };
    await generate('same', { ...shared, prompt: compactPrompt, instructions: 'Be brief.' });
    const model = scriptedModel([{ command: 'click', target: 'e1' }, DONE]);
    await evaluate({
      ...shared,
      model,
      agent: { prompt: compactPrompt, instructions: 'Be brief.' },
      browser: await sharedBrowser(),
    });

    const blur = (content: string) => content.replace(/\be\d+|:\d{4,5}\b/g, '#');
    const examples = lines('same');
    expect(examples.map((example) => Object.keys(example))).toEqual([['messages'], ['messages']]);
    expect(examples[0].messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant']);
    expect(examples.map(({ messages }) => [messages[0].content, blur(messages[1].content)])).toEqual(
      model.requests.map((request) => [request.system, blur(request.text)]),
    );
  });

  it('varies ids, orders by level, splits by seed and by family, and gives the same when sharded', {
    timeout: 300_000,
  }, async () => {
    const options = {
      suite: [pressTask('hard', 2), pressTask('easy'), pressTask('unseen')],
      seeds: 3,
      firstSeed: 0,
      validation: 0.4,
      holdOut: ['unseen'],
    };
    const manifest = await generate('whole', options);
    const [train, validation, test] = ['train', 'validation', 'test'].map((split) => lines('whole', `${split}.index`));
    expect(train.map(({ level }) => level)).toEqual(train.map(({ level }) => level).sort());
    expect(validation.length * train.length).toBeGreaterThan(0);
    expect(validation.filter(({ seed }) => train.some((each) => each.seed === seed))).toEqual([]);
    expect(test.map(({ task }) => task)).toEqual(Array(6).fill('unseen'));
    expect(manifest).toMatchObject({
      examples: 18,
      splits: { train: { sha256: createHash('sha256').update(text('whole')).digest('hex') } },
    });

    const clicks = ['train', 'validation', 'test']
      .flatMap((split) => lines('whole', split))
      .flatMap(({ messages: [, user, reply] }) => {
        const { target } = JSON.parse(reply.content).actions[0];
        if (target) expect(user.content).toContain(`[${target} button "Keep`);
        return target ?? [];
      });
    expect(new Set(clicks).size).toBeGreaterThan(3);

    for (const index of [0, 1]) await generate(`shard${index}`, { ...options, shard: { index, count: 2 } });
    const merged = await mergeDatasets([at('shard0'), at('shard1'), at('shard1')], at('merged'));
    expect(merged).toMatchObject({ examples: 18, duplicatesRemoved: 6 });
    expect(lines('merged', 'train.index').map(({ level }) => level)).toEqual(train.map(({ level }) => level));
    expect(text('merged').split('\n').sort()).toEqual(text('whole').split('\n').sort());
  });

  it('teaches the recovery from a planted mistake, and never the mistake', async () => {
    const manifest = await generate('slips', { tasks: ['set-preferences'], seeds: 3, mistakes: 1 });
    expect(manifest).toMatchObject({ episodes: { kept: 3, failed: 0 }, recoveries: 3 });
    expect(lines('slips', 'train.index').map(({ step }) => step)).toEqual([1, 2, 1, 2, 1, 2]);
  });

  it("keeps only a teacher's checked successes", async () => {
    const model = scriptedModel([
      { command: 'click', target: 'Drop' },
      DONE,
      { command: 'click', target: 'Keep 1' },
      DONE,
    ]);
    const manifest = await generate('taught', { model, suite: [pressTask()], seeds: 2, firstSeed: 0, parallel: 1 });
    expect(manifest).toMatchObject({ source: 'scripted', examples: 2, episodes: { kept: 1, failed: 1 } });
    expect(text('taught')).not.toContain('Keep 0');
    const failures = [{ task: 'press', seed: 0, reason: 'The check failed. It ended with: Done.' }];
    expect(manifest.failures).toEqual(failures);

    // A manifest from before failures were listed.
    cpSync(at('taught'), at('older'), { recursive: true });
    writeFileSync(at('older/manifest.json'), JSON.stringify({ ...manifest, failures: undefined }));
    expect(await mergeDatasets([at('taught'), at('older')], at('both'))).toMatchObject({
      episodes: { failed: 2 },
      failures,
    });
  });

  it('plants no wrong choice in a list that submits by itself', async () => {
    // At these seeds, a wrong option was once chosen, and so sent.
    for (const firstSeed of [100_048, 100_062]) {
      const manifest = await generate('at-once', { tasks: ['pick-option'], seeds: 1, firstSeed, mistakes: 0.2 });
      expect(manifest).toMatchObject({ episodes: { kept: 1 }, failures: [] });
    }
  });

  it('leaves out a task that needs a screenshot, and refuses it by name', async () => {
    const suite = [pressTask(), { ...pressTask('visual'), needsScreenshot: true }];
    expect((await generate('text', { suite, seeds: 1 })).splits.train.tasks).toEqual({ press: 2 });
    await expect(generate('text', { suite, tasks: ['press', 'visual'] })).rejects.toThrow(
      '"visual" needs a screenshot',
    );
  });

  it('keeps the dataset that a folder holds when it is interrupted', async () => {
    await generate('kept', { suite: [pressTask()], seeds: 1 });
    const before = [readdirSync(at('kept')), text('kept')];
    await expect(generate('kept', { signal: AbortSignal.abort() })).rejects.toThrow('Aborted');
    expect([readdirSync(at('kept')), text('kept')]).toEqual(before);
  });
});

describe('datasetFromRuns', () => {
  it('removes secrets and duplicates, and leaves out runs that failed', async () => {
    const key = `sk-${'a1'.repeat(12)}`;
    const site = await serve({ '/': `<p>Key ${key}, account 77-4410</p><input type="password" aria-label="Word">` });
    const model = scriptedModel([{ command: 'type', target: 'e1', text: 'plum tree' }, DONE]);
    const agent = createAgent({ model, browser: await sharedBrowser() });
    const run = await agent.run('Type plum tree.', { url: `${site.url}/?token=abc123` });
    await agent.close();

    const runs = [run, { ...run, id: 'again' }, { ...run, id: 'bad', status: 'failed' as const, output: undefined }];
    const manifest = await datasetFromRuns(runs, { out: at('runs'), validation: 0, secrets: { account: '77-4410' } });
    expect(manifest).toMatchObject({ examples: 2, duplicatesRemoved: 2, episodes: { kept: 2, failed: 1 } });
    expect(manifest.failures).toEqual([{ task: 'runs', run: 'bad', reason: 'Done.' }]);
    for (const secret of [key, 'plum tree', '77-4410', 'abc123']) expect(text('runs')).not.toContain(secret);
    expect(JSON.parse(lines('runs')[0].messages[2].content).actions[0].text).toBe('{{password}}');
  });

  it('says which run is not one', async () => {
    await expect(datasetFromRuns([{ goal: 'x' } as never], { out: at('none') })).rejects.toThrow('Run number 1');
  });
});
