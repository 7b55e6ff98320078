import { EventEmitter } from 'node:events';
import { ConfigError, createAgent } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

const model = scriptedModel([]);
afterEach(() => vi.unstubAllEnvs());

test.each([
  [{ modle: model }, 'unknown option "modle" (did you mean "model"?)'],
  [{ model, maxSteps: 3 }, 'did you mean "limits: { maxSteps }"?'],
  [{ model, limits: { maxSteps: 0 } }, 'limits.maxSteps: expected a number above 0'],
  [{ model, page: Promise.resolve() }, 'page: expected a Playwright Page'],
  [{ model, events: new EventEmitter() }, 'events: expected the result of createEvents()'],
  [{}, 'createAgent needs a model'],
])('a wrong option names its fix: %#', (options, message) => {
  expect(() => createAgent(options)).toThrow(message);
});

test('a wrong call rejects before anything is done', async () => {
  const agent = createAgent({ model });
  await expect(agent.run('')).rejects.toThrow('The goal must be text');
  await expect(agent.run('Go', { ulr: '/' })).rejects.toThrow('did you mean "url"?');
  await expect(agent.run('Greet {{name}}')).rejects.toThrow('{{name}} has no value');
  await agent.close();
  await expect(agent.run('Go')).rejects.toThrow('has been closed');
});

test('a missing API key names its variable', () => {
  vi.stubEnv('ANTHROPIC_API_KEY', '');
  expect(() => createAgent('anthropic/claude-sonnet-5-6')).toThrow(/Set ANTHROPIC_API_KEY/);
});

test('a missing browser says how to get one', async () => {
  vi.stubEnv('TABWRIGHT_BROWSER', '/no/such/browser');
  await using agent = createAgent({ model });
  const ends = [];
  agent.on('run:end', ({ run }) => ends.push(run.error.kind));
  const error = await agent.run('Go').catch((thrown) => thrown);
  expect(ends).toEqual(['config']);
  expect(error).toBeInstanceOf(ConfigError);
  expect(error.message).toMatch(
    /no browser at "\/no\/such\/browser".*TABWRIGHT_BROWSER.*playwright-core install chromium/,
  );
});

test('an unreachable address fails the run without a model call, and says what to check', async () => {
  const site = await serve({});
  await new Promise((resolve) => site.server.close(resolve));
  await using agent = createAgent({ model, page: await newPage() });
  expect(await agent.run('Go', { url: site.url })).toMatchObject({
    status: 'failed',
    error: { kind: 'navigation' },
    message: `${site.url}/ could not be opened (net::ERR_CONNECTION_REFUSED). Nothing is listening there; check the port, and that the server is running.`,
    usage: { calls: 0 },
  });
});
