import fc from 'fast-check';
import { deleteRun, loadRun, memoryStore, type Store } from 'tabwright';
import { describe, expect, it } from 'vitest';
import { deleteRecord, RecordWriter, readAmended } from '../../src/store/amendments.ts';
import { applyChanges, changesBetween, copyOf } from '../../src/store/json-changes.ts';
import { agentThat, FINISH, shop } from '../resume/shop.ts';

/** A store as a user writes one, which counts what is written, and can die after some writes. */
function plainStore() {
  const texts = new Map<string, string>();
  const state = { bytes: 0, writesLeft: Number.POSITIVE_INFINITY };
  const change = (apply: () => unknown) => {
    if (state.writesLeft-- <= 0) throw new Error('dead');
    apply();
  };
  const store: Store = {
    get: async (key) => JSON.parse(texts.get(key) ?? 'null') ?? undefined,
    async set(key, value) {
      state.bytes += JSON.stringify(value).length;
      change(() => texts.set(key, JSON.stringify(value)));
    },
    delete: async (key) => change(() => texts.delete(key)),
    keys: async (prefix) => [...texts.keys()].filter((key) => key.startsWith(prefix)),
  };
  return { store, state, texts };
}

const keys = fc.constantFrom('a', 'b', 'length', 'constructor', '__proto__');
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, undefined, 0, '', 'x', false, Number.POSITIVE_INFINITY, new Date(0)),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.array(fc.tuple(keys, tie('json')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

it('turns any JSON value into any other', () => {
  const property = fc.property(json, json, (first, second) => {
    const [before, after] = [copyOf({ value: first }), { value: second }];
    const changes = JSON.parse(JSON.stringify(changesBetween(before, after)));
    expect(applyChanges(before, changes)).toEqual(copyOf(after));
    expect(changesBetween(copyOf(after), after)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});

describe('an amended record', () => {
  const states = Array.from({ length: 9 }, (_, count) => ({ items: Array(count).fill('x'.repeat(40)) }));
  const WAYS = ['amend', 'amend', 'amend', 'rest', 'amend', 'replace', 'amend', 'amend', 'replace'] as const;

  it('is the last state or the one being written, whichever write a crash comes before', async () => {
    for (let writes = 0, done = 0; done < states.length; writes++) {
      const { store, state } = plainStore();
      state.writesLeft = writes;
      const writer = new RecordWriter(store, 'run/a');
      const writeAll = async () => {
        for (done = 0; done < states.length; done++) await writer[WAYS[done] ?? 'amend'](states[done] ?? {});
      };
      await writeAll().catch(() => {});
      expect([states[done - 1], states[done]]).toContainEqual(await readAmended(store, 'run/a'));

      state.writesLeft = Number.POSITIVE_INFINITY;
      const next = new RecordWriter(store, 'run/a');
      for (const value of [{ items: ['y'] }, { items: ['y', 'z'] }]) {
        await next.amend(value);
        expect(await readAmended(store, 'run/a')).toEqual(value);
      }
      await deleteRecord(store, 'run/a');
      expect(await store.keys('')).toEqual([]);
    }
  });

  it('is not read as an old state when its writer ends meanwhile', async () => {
    const store = memoryStore();
    const writer = new RecordWriter(store, 'run/a');
    for (const count of [0, 1, 2]) await writer.amend({ count });
    let ending: Promise<void> | undefined;
    const get = async (key: string) => {
      if (key !== 'run/a') ending ??= writer.replace({ count: 3 });
      await ending;
      return store.get(key);
    };
    expect(await readAmended({ ...store, get }, 'run/a')).toEqual({ count: 3 });
  });

  it('is damaged, not older, when an amendment is lost', async () => {
    const store = memoryStore();
    const writer = new RecordWriter(store, 'run/a');
    for (const count of [0, 1, 2]) await writer.amend({ count });
    await store.delete('amendment/0/run/a');
    await expect(loadRun(store, 'a')).rejects.toThrow('"run/a" is damaged ("amendment/0/run/a" is missing)');
  });
});

describe('a stored run', () => {
  const rows = '<p>A line of an invoice, which every observation holds.'.repeat(40);
  const routes = { '/add': () => `<button onclick="n.textContent++">Add</button><b id="n">0</b>${rows}` };
  const ADD = { command: 'click', target: 'Add' };

  it('costs as much to write in its late steps as in its early ones, with checkpoints and pauses too', async () => {
    const [{ url }, { store, state }] = [await shop(routes), plainStore()];
    const marks: number[] = [];
    const turn = () => (marks.push(state.bytes) % 2 ? ADD : { command: 'ask_user', question: 'More?' });
    const agent = await agentThat(Array(24).fill(turn), { store, checkpoints: { everyStep: true, keep: 3 } });
    let run = await agent.run('Add', { url: `${url}/add`, id: 'a' });
    while (run.status === 'paused') {
      expect(await loadRun(store, 'a')).toEqual(copyOf(run));
      run = await agent.resume('a', `Yes, ${marks.length}`);
    }
    const [half = 0, whole = 0] = [marks[11], marks[23]];
    expect([run.status, run.steps.length]).toEqual(['succeeded', 25]);
    // Writing the run, or its history, whole each time would make this 4.
    expect(whole / half).toBeLessThan(2.7);

    expect(await store.get('run/a')).toEqual(copyOf(run));
    expect(await store.keys('amendment/')).toEqual([]);
    const [oldest, ...newer] = await agent.checkpoints.list('a');
    for (const { id } of newer) await agent.checkpoints.delete(id);
    const { history } = await agent.checkpoints.get(oldest?.id ?? '');
    expect(history.length).toBeGreaterThan(18);
    expect(history.map(({ decision }) => decision)).toEqual(
      run.steps.slice(0, history.length).map(({ decision }) => decision),
    );
    await deleteRun(store, 'a');
    expect(await store.keys('')).toEqual([]);
  });

  it('keeps no earlier state that holds what turned out to be a password', async () => {
    const [{ url }, { store, texts }] = [await shop(), plainStore()];
    let stored = '';
    const look = () => {
      stored = [...texts.values()].join();
      return FINISH;
    };
    const agent = await agentThat([{ command: 'type', target: 'PIN', text: '{{pin}}' }, look], { store });
    await agent.run('Sign in', { url, variables: { pin: 'open-sesame' } });
    expect(stored).toContain('{{pin}}');
    expect(stored).not.toContain('open-sesame');
  });
});
