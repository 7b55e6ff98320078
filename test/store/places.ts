import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import KeyvRedis from '@keyv/redis';
import Keyv from 'keyv';
import { onTestFinished } from 'vitest';
import { buildProgram } from '../support/program.ts';

/** An empty folder, for the length of the current test. */
export async function folder() {
  const dir = await mkdtemp(path.join(tmpdir(), 'tabwright-store-'));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

/** A real Redis server on loopback, for the length of the current test. */
export async function redis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const server = spawn('redis-server', ['--bind', '127.0.0.1', '--port', String(port), '--save', ''], {
    cwd: await folder(),
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  await new Promise((resolve, reject) => {
    server.stdout.on('data', (text) => String(text).includes('Ready to accept') && resolve(undefined));
    server.on('error', (cause) => reject(new Error('These tests need redis-server on the PATH.', { cause })));
    server.on('exit', (code) => reject(new Error(`redis-server ended with ${code}`)));
  });
  const url = `redis://127.0.0.1:${port}`;
  const adapter = new KeyvRedis(url);
  onTestFinished(() => adapter.disconnect(true));
  return { url, server, adapter, keyv: new Keyv(adapter) };
}

/** Builds a program into the cache, and returns its path. */
export async function bundle(entry: URL) {
  const outfile = path.resolve('.cache', 'programs', `${path.basename(entry.pathname, '.ts')}.mjs`);
  await buildProgram(path.relative('.', decodeURIComponent(entry.pathname)), outfile);
  return outfile;
}
