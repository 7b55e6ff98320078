import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { ignore } from '../../core/deadline.ts';
import type { Site } from '../site.ts';
import type { Oracle, Stage, Task, Trial } from '../task.ts';
import { findPages } from './download.ts';
import { ORACLES } from './oracles/index.ts';

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

// The scoreboard would give the reward away, and the query would repeat the goal in every observation. A query that
// holds a swatch or an icon stays, since the goal's words leave that out.
const STYLE =
  '#reward-display,#click-canvas,#sync-task-cover{display:none!important}' +
  '#query:not(:has(img,svg,canvas,[class]:empty)){visibility:hidden}';
// An icon has no width until its picture arrives, so without this an episode would depend on the machine's speed.
const LOAD_ICONS = String.raw`Promise.allSettled(
  (window.icons = [...document.head.innerHTML.matchAll(/content:\s*url\((.+?)\)/g)]
    .map(([, src]) => Object.assign(new Image(), { src })))
    .map((image) => image.decode()))`;
/** Longer than any episode. `Infinity` would overflow the page's timer, which then fires at once. */
const TIME_LIMIT_MS = 86_400_000;
/** The level of a task that has no oracle to judge it by. */
const UNKNOWN_LEVEL = 3;

/** The tasks that have an oracle, or with `all` one for every page. */
export async function miniwobTasks(folder: string | undefined, all: boolean): Promise<Task[]> {
  const root = await findPages(folder);
  const files = await readdir(path.join(root, 'miniwob'));
  const names = files.flatMap((file) => /^(.+)\.html$/.exec(file)?.[1] ?? []).sort();
  return names
    .filter((name) => all || ORACLES.has(name))
    .map((name) => ({
      name,
      level: ORACLES.get(name)?.level ?? UNKNOWN_LEVEL,
      ...(ORACLES.get(name)?.needsScreenshot && { needsScreenshot: true }),
      setup: (stage) => start(stage, root, name, ORACLES.get(name)?.oracle),
    }));
}

async function start({ page, seed, open }: Stage, root: string, name: string, oracle?: Oracle): Promise<Trial> {
  await open(filesIn(root), `/miniwob/${name}.html`);
  // With the bare number, every task would draw the same strings at one seed.
  const goal = await page.evaluate<string>(`(async () => {
    document.head.appendChild(document.createElement('style')).textContent = '${STYLE}';
    await ${LOAD_ICONS};
    Math.seedrandom(${JSON.stringify(`${name}/${seed}`)});
    core.EPISODE_MAX_TIME = ${TIME_LIMIT_MS};
    core.startEpisodeReal();
    while (!WOB_TASK_READY) await new Promise(requestAnimationFrame);
    const said = core.getUtterance();
    return said.utterance ?? said;
  })()`);
  // A planner that has left the page has neither ended the episode nor earned anything.
  const reward = async (): Promise<number> =>
    (await page.evaluate<number>('WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : 0').catch(ignore)) || 0;
  return {
    goal,
    oracle,
    isOver: async () => (await page.evaluate('WOB_DONE_GLOBAL').catch(ignore)) === true,
    reward,
    check: async () => (await reward()) === 1,
  };
}

function filesIn(root: string): Site {
  // The path has been through `URL`, which resolves every "..", and is not decoded again.
  return async ({ path: file }) => {
    const body = await readFile(path.join(root, file)).catch(ignore);
    const type = MEDIA_TYPES[path.extname(file)] ?? 'application/octet-stream';
    return body && { body, headers: { 'content-type': type } };
  };
}
