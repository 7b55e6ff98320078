// A user's project, outside the checkout, with the package installed in it.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

export const ROOT = path.resolve(import.meta.dirname, '../..');

export async function sh(cwd: string, [program, ...args]: string[], env = {}) {
  // npm tells its scripts where their project is, and a nested npm would believe it.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package_)/.test(name));
  const options = { cwd, env: { ...Object.fromEntries(inherited), NO_COLOR: '1', ...env }, maxBuffer: 1 << 26 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

export const scratch = () => mkdtempSync(path.join(tmpdir(), 'tabwright-consumer-'));
export const tool = (name: string) => path.join(ROOT, 'node_modules/.bin', name);

/** Packs what is built. It works on a copy, because packing in place would rebuild dist under other tests. */
export async function pack(folder: string) {
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  const copy = path.join(folder, 'package');
  for (const file of [...manifest.files, 'README.md', 'LICENSE'])
    cpSync(path.join(ROOT, file), path.join(copy, file), { recursive: true });
  writeFileSync(path.join(copy, 'package.json'), JSON.stringify(manifest));
  return path.join(copy, (await sh(copy, ['npm', 'pack', '--silent'])).trim());
}

export async function install(project: string, ...packages: string[]) {
  await sh(project, ['npm', 'init', '-y']);
  await sh(project, ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages]);
}

/** The body of a program that does a task, a script included, and prints `Thank you, reader`. */
export const TASK = `(async () => {
  const form = '<label>Name <input id="who"></label> <button onclick="document.body.textContent = this.value + who.value" value="Thank you, ">Send</button>';
  const server = http.createServer((_, response) => response.setHeader('content-type', 'text/html').end(form));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const model = scriptedModel([
    [{ command: 'type', target: 'Name', text: 'reader' }, { command: 'script', code: "await click({ target: 'Send' })" }],
    { command: 'finish', status: 'succeeded', message: 'Sent' },
  ]);
  const agent = createAgent({ model });
  const run = await agent.run('Send my name', { url: 'http://127.0.0.1:' + server.address().port, strategy: 'script' });
  console.log(run.status === 'succeeded' ? await agent.page.innerText('body') : run.message);
  await agent.close();
  server.close();
})();`;

export const ESM_TASK = `import http from 'node:http';
import { createAgent } from 'tabwright';
import { scriptedModel } from 'tabwright/testing';
${TASK}`;
