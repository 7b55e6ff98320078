// The files in v1-recordings were written by real runs of version 0.1.0, so they are never made anew.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { fileStore, Recordings, runRecording, type Variables } from 'tabwright';
import { createService } from 'tabwright/server';
import { expect, onTestFinished, test } from 'vitest';
import { folder } from '../store/places.ts';
import { executablePath, newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';
import { officePages } from './office.ts';

async function office(changed: boolean) {
  const dir = await folder();
  await cp(path.join(import.meta.dirname, 'v1-recordings'), dir, { recursive: true });
  const sent: string[] = [];
  const site = await serve({ ...officePages(changed), '/sent': ({ body }) => sent.push(body) && '<h1>Thank you</h1>' });
  return { store: fileStore(dir), sent, proxy: { server: site.url } };
}

/** Replays each named recording with no model, and gives what the server got from it. */
async function replayAll(changed: boolean, variables: Record<string, Variables>) {
  const { store, sent, proxy } = await office(changed);
  const { recordings, unreadable } = await new Recordings(store).list();
  expect(unreadable).toEqual([]);
  const outcomes: Record<string, string> = {};
  for (const { name = '' } of recordings) {
    const run = await runRecording(name, { store, page: await newPage({ proxy }), variables: variables[name] });
    outcomes[name] = sent.splice(0).join() || `${run.error?.kind}: nothing sent`;
  }
  return outcomes;
}

const STOPPED = 'replay: nothing sent';
/** Version 1 did not keep what these rested on. */
const JUDGEMENTS = { cheaper: STOPPED, bound: STOPPED, minor: STOPPED };

test('version 1 recordings are replayed where what they rested on can be checked', async () => {
  expect(await replayAll(false, { named: { tree: 'Elm' }, minor: { age: 45 } })).toEqual({
    rent: 'rent=paid',
    bill: 'bill=paid',
    named: 'tree=Elm',
    cheapest: 'tree=Ash',
    code: 'code=KX-41',
    ...JUDGEMENTS,
  });
});

test('version 1 recordings stop where a figure has changed', async () => {
  expect(await replayAll(true, { named: { tree: 'Oak' }, minor: { age: 45 } })).toEqual({
    rent: STOPPED,
    bill: STOPPED,
    named: STOPPED,
    cheapest: STOPPED,
    code: STOPPED,
    ...JUDGEMENTS,
  });
});

test('a saved test that holds a version 1 recording is run with no model', async () => {
  const { store, sent, proxy } = await office(false);
  const service = await createService({ store, browser: { executablePath, proxy } });
  onTestFinished(() => service.close());
  const call = async (route: string, body?: object) => {
    const headers = { authorization: `Bearer ${service.token}`, host: 'localhost' };
    const init = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
    return (await service.fetch(new Request(`http://localhost/api/tests/${route}`, init))).json();
  };
  const [{ id }] = (await call('list')).tests;
  expect(await call('execute', { id, variables: { tree: 'Elm' } })).toMatchObject({ passed: true });
  expect(sent).toEqual(['tree=Elm']);
});
