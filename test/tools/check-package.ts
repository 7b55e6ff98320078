// Checks the built package as it would be released. `--update` accepts a change to the public types.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ESM_TASK, install, pack, ROOT, scratch, sh, tool } from '../package/consumer.ts';
import { publicTypes } from './public-types.ts';

const SNAPSHOT = path.join(ROOT, 'test/package/api.txt');
const folder = scratch();
const { peerDependencies } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
const oldest = (peer) => `${peer}@${peerDependencies[peer].replace('^', '')}`;

async function check(what, work) {
  await work();
  console.log(`ok: ${what}`);
}

async function doesTask(name, ...packages) {
  const project = path.join(folder, name);
  mkdirSync(project);
  await install(project, ...packages);
  writeFileSync(path.join(project, 'task.mjs'), ESM_TASK);
  assert.equal(await sh(project, ['node', 'task.mjs']), 'Thank you, reader\n');
}

/** A repository of the working tree, so that what is checked need not have been committed. */
async function repository() {
  const git = ['git', '--git-dir', path.join(folder, 'tabwright.git')];
  const here = [...git, '--work-tree', ROOT, '-c', 'user.name=check', '-c', 'user.email=check@example.test'];
  await sh(ROOT, [...git, 'init', '--bare']);
  await sh(ROOT, [...here, 'add', '--all']);
  await sh(ROOT, [...here, 'commit', '--no-gpg-sign', '--message', 'Check']);
  return `git+file://${git[2]}`;
}

try {
  if (process.argv.includes('--update')) writeFileSync(SNAPSHOT, publicTypes());
  else {
    await check('the public types are as in the snapshot', () =>
      assert.equal(publicTypes(), readFileSync(SNAPSHOT, 'utf8')),
    );
    const tarball = await pack(folder);
    await check('publint', () => sh(ROOT, [tool('publint'), '--strict', tarball]));
    await check('attw', () => sh(ROOT, [tool('attw'), tarball, '--profile', 'esm-only', '--no-definitely-typed']));
    await check('the oldest playwright-core, in a project on zod 3.25', () =>
      doesTask('oldest', tarball, oldest('playwright-core'), 'zod@3.25'),
    );
    await check('an install from git', async () => doesTask('from-git', await repository()));
  }
} finally {
  rmSync(folder, { recursive: true });
}
