// Installs what a command needs and is missing, or says what to install. It is JavaScript because it runs before
// anything is installed. Each argument is `browser`, `gitea`, a key of PROGRAMS or PYTHONS, or a folder with a package.json of its own.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';

/** @type {Record<string, { probe: string[], debian: string[], elsewhere: string }>} */
const PROGRAMS = {
  redis: { probe: ['redis-server', '--version'], debian: ['redis-server'], elsewhere: '"brew install redis"' },
  dokuwiki: {
    probe: ['test', '-d', '/usr/share/dokuwiki'],
    debian: ['php-cli', 'php-xml', 'php-mbstring', 'dokuwiki'],
    elsewhere: 'use a Debian container, as the tests expect its paths',
  },
  'python-docs': {
    probe: ['test', '-d', process.env.PYTHON_DOCS ?? '/usr/share/doc/python3.11/html'],
    debian: ['python3.11-doc'],
    elsewhere: 'unpack the HTML documentation of Python 3.11, and set PYTHON_DOCS to its folder',
  },
};

/** @type {Record<string, string[]>} */
const PYTHONS = {
  'python-lint': ['ruff==0.17.8', 'mypy==2.5.0'],
  'python-train': ['-r', 'examples/fine-tune/requirements.txt'],
};

/**
 * @param {string[]} words
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {boolean}
 */
function succeeds([program = '', ...args], options = { stdio: 'inherit' }) {
  return spawnSync(program, args, { shell: process.platform === 'win32', ...options }).status === 0;
}

/** @type {(message: string) => never} */
function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

/** Only as root, as in a container: nothing here asks for a password. @type {(packages: string[]) => boolean} */
function aptInstall(packages) {
  if (process.getuid?.() !== 0 || !succeeds(['apt-get', '--version'], {})) return false;
  console.log(`Installing ${packages.join(', ')}`);
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  };
  succeeds(['apt-get', 'update', '-qq'], options);
  return succeeds(['apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...packages], options);
}

/** @type {(folder: string) => void} */
function installPackages(folder) {
  const installed = statSync(path.join(folder, 'node_modules/.package-lock.json'), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(path.join(folder, 'package-lock.json')).mtimeMs) return;
  if (!succeeds(['npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder, stdio: 'inherit' }))
    fail(`The packages could not be installed. Run "npm ci" in ${path.resolve(folder)} to see why.`);
}

/** @type {() => Promise<void>} */
async function installBrowser() {
  const { chromium } = await import('playwright-core');
  const { tsImport } = await import('tsx/esm/api');
  const { findBrowser } = await tsImport('../../src/browser/find-browser.ts', import.meta.url);
  /** @type {() => string | undefined} */
  const problem = () => {
    try {
      findBrowser(undefined, chromium.executablePath());
    } catch (error) {
      return /** @type {Error} */ (error).message;
    }
  };
  if (
    problem() &&
    !process.env.TABWRIGHT_BROWSER &&
    !aptInstall(['chromium', 'chromium-headless-shell', 'fonts-liberation'])
  )
    succeeds(['npx', 'playwright-core', 'install', 'chromium']);
  const left = problem();
  if (left) fail(left);
}

/** @type {() => void} */
function installGitea() {
  if (existsSync('.cache/gitea/bin/gitea') || succeeds(['gitea', '--version'], {})) return;
  if (!succeeds(['micromamba', 'create', '-y', '-q', '-p', path.resolve('.cache/gitea'), '-c', 'conda-forge', 'gitea']))
    fail('Gitea is missing. Put its "gitea" program on the PATH, or install micromamba to have it fetched.');
}

/** Makes `.cache/<name>`, a Python environment. @type {(name: string, packages: string[]) => void} */
function installPython(name, packages) {
  const folder = path.join('.cache', name);
  const pip = [
    path.join(folder, 'bin/python'),
    '-m',
    'pip',
    'install',
    '-q',
    '--disable-pip-version-check',
    ...packages,
  ];
  const create = ['python3', '-m', 'venv', folder];
  if (!(succeeds(create) || (aptInstall(['python3-venv']) && succeeds(create))) || !succeeds(pip))
    fail(
      `${folder} could not be made. It needs Python 3.10 or later with venv, and "pip install ${packages.join(' ')}".`,
    );
}

installPackages('.');
for (const need of process.argv.slice(2)) {
  const program = PROGRAMS[need];
  if (need === 'browser') await installBrowser();
  else if (need in PYTHONS) installPython(need, PYTHONS[need] ?? []);
  else if (need === 'gitea') installGitea();
  else if (existsSync(path.join(need, 'package.json'))) installPackages(need);
  else if (!program) fail(`"${need}" is neither a known program nor a folder with a package.json.`);
  else if (!succeeds(program.probe, {}) && !aptInstall(program.debian))
    fail(
      `${need} is missing. On Debian, run "sudo apt-get install ${program.debian.join(' ')}"; elsewhere, ${program.elsewhere}.`,
    );
}
