// Real applications, each started afresh on loopback with one user, for the length of the current test.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { freePort } from '../support/port.ts';

/** It has no digit: a replay takes one in a goal for a figure, which Gitea's time to render can match by chance. */
export const USER = 'clerk';
export const PASSWORD = 'pass-1234';

const CONDA_GITEA = path.join(import.meta.dirname, '../../.cache/gitea/bin/gitea');
const GITEA = existsSync(CONDA_GITEA) ? CONDA_GITEA : 'gitea';
const STARTUP_MS = 60_000;

async function place() {
  const folder = mkdtempSync(path.join(tmpdir(), 'tabwright-app-'));
  const port = await freePort();
  const write = (file, text) => {
    mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    writeFileSync(path.join(folder, file), text);
  };
  return { folder, port, write, url: `http://127.0.0.1:${port}` };
}

/** Copies an application's data, and gives a function that puts the copy back. */
export type Snapshot = () => Promise<() => Promise<void>>;

/** Resolves once the server answers. */
async function start({ folder, url }, program, args, options = {}, atEnd = onTestFinished): Promise<Snapshot> {
  const copy = `${folder}-copy`;
  let server: ChildProcess;
  let exited: Promise<unknown>;
  const launch = async () => {
    server = spawn(program, args, { stdio: 'ignore', ...options });
    exited = once(server, 'exit');
    for (const deadline = Date.now() + STARTUP_MS; !(await fetch(url).catch(() => {})); await delay(100))
      if (server.exitCode !== null || Date.now() > deadline) throw new Error(`${program} did not start in ${folder}`);
  };
  const stop = async () => {
    // Asked politely, Gitea waits for every open connection.
    server.kill('SIGKILL');
    await exited;
  };
  const remove = (each: string) => rmSync(each, { recursive: true, force: true, maxRetries: 3 });
  const replace = (from: string, to: string) => {
    remove(to);
    // Node's own copy loses the owner.
    execFileSync('cp', ['-a', from, to]);
  };
  atEnd(async () => {
    await stop();
    for (const each of [folder, copy]) remove(each);
  });
  await launch();
  return async () => {
    server.kill('SIGSTOP');
    replace(folder, copy);
    server.kill('SIGCONT');
    return async () => {
      await stop();
      replace(copy, folder);
      await launch();
    };
  };
}

/** With a repository `shop` that has a README, a label `bug` and `issues` issues. Outside a test, `atEnd` is given its stop. */
export async function gitea({ issues = 0, atEnd = onTestFinished } = {}) {
  const home = await place();
  const { folder, port, url } = home;
  // Gitea refuses to run as root.
  const isRoot = process.getuid() === 0;
  home.write(
    'custom/conf/app.ini',
    `RUN_USER=${isRoot ? 'nobody' : userInfo().username}
[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT=${port}\nROOT_URL=${url}/\nDISABLE_SSH=true\nOFFLINE_MODE=true
[session]\nPROVIDER=file\n[database]\nDB_TYPE=sqlite3\n[security]\nINSTALL_LOCK=true\n[cron.update_checker]\nENABLED=false\n`,
  );
  chmodSync(folder, 0o755);
  if (isRoot) execFileSync('chown', ['-R', 'nobody', folder]);
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder },
    ...(isRoot && { uid: 65534, gid: 65534 }),
  };
  const command = (words) => execFileSync(GITEA, ['-w', folder, ...words.split(' ')], options).toString();
  command('migrate');
  command(
    `admin user create --admin --username ${USER} --password ${PASSWORD} --email a@example.test --must-change-password=false`,
  );
  // A password stops working for the API once two-factor login is on.
  const token = command(`admin user generate-access-token --username ${USER} --scopes all --raw`)
    .trim()
    .split('\n')
    .at(-1);
  const snapshot = await start(home, GITEA, ['-w', folder, 'web'], options, atEnd);

  async function api(route, body?, method = 'POST') {
    const isForm = body instanceof FormData;
    const response = await fetch(`${url}/api/v1/${route}`, {
      headers: { authorization: `token ${token}`, ...(!isForm && { 'content-type': 'application/json' }) },
      ...(body && { method, body: isForm ? body : JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return response.headers.get('content-type')?.includes('json') ? response.json() : response.text();
  }
  const shop = (route, body?, method?) => api(`repos/${USER}/shop/${route}`, body, method);
  await api('user/repos', { name: 'shop', auto_init: true });
  await shop('labels', { name: 'bug', color: 'ee0701' });
  for (let n = 1; n <= issues; n++) await shop('issues', { title: `Issue ${n}` });
  return { url, shopUrl: `${url}/${USER}/shop`, api, shop, snapshot };
}

/** Debian's DokuWiki, with a page `prices` that anyone can read. */
export async function dokuwiki() {
  const home = await place();
  const { folder, port, url, write } = home;
  cpSync('/var/lib/dokuwiki/data', path.join(folder, 'data'), { recursive: true });
  const hash = execFileSync('php', ['-r', `echo password_hash('${PASSWORD}', PASSWORD_BCRYPT);`]);
  write('first.php', `<?php define('DOKU_CONF', '${folder}/conf/');`);
  write(
    'conf/local.php',
    `<?php $conf = ['savedir' => '${folder}/data', 'useacl' => 1, 'superuser' => '${USER}', 'updatecheck' => 0, 'dnslookups' => 0] + $conf;`,
  );
  write('conf/acl.auth.php', '* @ALL 1\n* @user 16\n');
  write('conf/users.auth.php', `${USER}:${hash}:Admin:a@example.test:user\n`);
  write('data/pages/prices.txt', 'Price: 10\n');
  // A revision is named by its second, so an edit must not share one with the page.
  utimesSync(path.join(folder, 'data/pages/prices.txt'), 1e9, 1e9);
  // A session has the trail of pages that each page shows, so it is part of the state.
  const args = ['-d', `auto_prepend_file=${folder}/first.php`, '-d', `session.save_path=${folder}`];
  const snapshot = await start(home, 'php', [...args, '-S', `127.0.0.1:${port}`, '-t', '/usr/share/dokuwiki']);

  /** Saves a revision, as another user would. */
  function edit(page, text) {
    write('edit.txt', `~~NOCACHE~~ ${text}`);
    const commit = ['commit', '-m', 'Update', path.join(folder, 'edit.txt'), page];
    execFileSync('php', [...args, '/usr/share/dokuwiki/bin/dwpage.php', '-u', USER, ...commit], { stdio: 'pipe' });
  }
  const remove = (file) => rmSync(path.join(folder, file), { force: true });
  return {
    url,
    edit,
    remove,
    snapshot,
    read: (file, encoding = 'utf8') => readFileSync(path.join(folder, file), encoding),
  };
}
