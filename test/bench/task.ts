// One whole task of ten steps in Gitea, with a look at the page before each and no time spent on deciding.
// `--rounds N` sets how often it is timed; words from the contenders' names narrow it.
import { deepStrictEqual } from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { createAgent } from '../../dist/index.js';
import { finish, reader, type View } from '../apps/reader.ts';
import { gitea, PASSWORD, USER } from '../apps/servers.ts';
import * as contenders from './contenders.ts';

/** A click on the control whose name starts so, or `text` to type there. The page is ready once it has the text `after`. */
interface Step {
  role: string;
  name: string;
  text?: string;
  after?: string;
}

/** Does the steps from `url` until the page has the text `end`. Returns how many looks came too early. */
type Work = (url: string, steps: Step[], end: string) => Promise<number>;

const ISSUE = {
  title: 'The basket is empty after a login',
  body: 'It held three items.',
  comments: ['It happens on a phone too.', 'Fixed in 2.1.'],
};
const SIGN_IN: Step[] = [
  { role: 'textbox', name: 'Username', text: USER },
  { role: 'textbox', name: 'Password', text: PASSWORD },
  { role: 'button', name: 'Sign In' },
];
const TASK: Step[] = [
  { role: 'link', name: 'Issues', after: 'README' },
  { role: 'link', name: 'New Issue' },
  { role: 'textbox', name: 'Title', text: ISSUE.title },
  { role: 'textbox', name: 'Leave a comment', text: ISSUE.body },
  { role: 'button', name: 'Create Issue' },
  { role: 'textbox', name: 'Leave a comment', text: ISSUE.comments[0], after: 'Close Issue' },
  { role: 'button', name: 'Comment', after: 'Close with Comment' },
  { role: 'button', name: 'Unsubscribe', after: '· 1 comment' },
  { role: 'textbox', name: 'Leave a comment', text: ISSUE.comments[1], after: 'Subscribe' },
  { role: 'button', name: 'Close with Comment' },
];
const PATIENCE_MS = 15_000;

async function agent(options = {}) {
  const { page, close } = await contenders.onPlaywright();
  let reply: (seen: View) => object;
  const runner = createAgent({ page, model: reader((seen) => reply(seen)), ...options });
  const work: Work = async (url, steps, end) => {
    const left = [...steps];
    let early = 0;
    reply = (seen) => {
      const [step] = left;
      if (!step && seen.text.includes(end)) return finish('Done');
      if (!step || !seen.has(step.role, step.name) || !seen.text.includes(step.after ?? '')) {
        early++;
        return { command: 'wait', ms: 50 };
      }
      left.shift();
      return step.text ? seen.type(step.name, step.text) : seen.click(step.role, step.name);
    };
    const run = await runner.run('Follow the steps', { url });
    if (run.status !== 'succeeded') throw new Error(run.message);
    return early;
  };
  return { work, close: () => runner.close().then(close) };
}

/** A peer that does not wait for the page is let look again, which costs it no model call here. */
async function peer(starting) {
  const { open, observe, find, perform, close } = await starting;
  const work: Work = async (url, steps, end) => {
    let early = 0;
    let given: string | undefined;
    const lookUntil = async (attempt: (snapshot: string) => boolean | Promise<boolean>) => {
      const until = performance.now() + PATIENCE_MS;
      for (let snapshot = given; ; snapshot = undefined, await delay(10)) {
        snapshot ??= await observe().catch(() => '');
        if (await attempt(snapshot)) return;
        early++;
        if (performance.now() > until) throw new Error(`The next control did not come:\n${snapshot}`);
      }
    };
    await open(url);
    for (const step of steps)
      await lookUntil(async (snapshot) => {
        const target = snapshot.includes(step.after ?? '') && find(snapshot, step);
        if (!target) return false;
        try {
          given = await perform(target, step.text);
          return true;
        } catch (error) {
          console.error(`${step.name}: ${error.message}`);
          return false;
        }
      });
    await lookUntil((snapshot) => snapshot.includes(end));
    return early;
  };
  return { work, close };
}

const STARTERS = {
  Tabwright: () => agent(),
  'Tabwright, checkForExport off': () => agent({ checkForExport: false }),
  'Playwright MCP': () => peer(contenders.playwrightMcp([])),
  'Playwright MCP, tuned': () => peer(contenders.playwrightMcp(['--timeout-settle', '0'])),
  Stagehand: () => peer(contenders.stagehand()),
};

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '3' } },
  allowPositionals: true,
});
let stopServer: () => Promise<void>;
const server = await gitea({ atEnd: (stop) => (stopServer = stop) });
let repositories = 0;

/** Each round has a new repository, whose one issue must be as the steps say. */
async function round(work: Work) {
  const { full_name: name, html_url: url } = await server.api('user/repos', {
    name: `shop${++repositories}`,
    auto_init: true,
  });
  const started = performance.now();
  const early = await work(url, TASK, 'closed this issue');
  const ms = performance.now() - started;
  const issues = await server.api(`repos/${name}/issues?state=all`);
  const comments = (await server.api(`repos/${name}/issues/comments`)).map(({ body }) => body);
  const { subscribed } = await server.api(`repos/${name}/issues/1/subscriptions/check`);
  deepStrictEqual(
    issues.map(({ title, body, state }) => ({ title, body, comments, state, subscribed })),
    [{ ...ISSUE, state: 'closed', subscribed: false }],
  );
  return { ms, early };
}

/** The median round, after one to warm up. A contender that fails is reported, not hidden. */
async function measure(start): Promise<string> {
  const { work, close } = await start();
  try {
    await work(`${server.url}/user/login`, SIGN_IN, 'Dashboard');
    await round(work);
    const rounds = [];
    while (rounds.length < Number(values.rounds)) rounds.push(await round(work));
    const { ms, early } = rounds.sort((a, b) => a.ms - b.ms)[rounds.length >> 1];
    return `${(ms / 1000).toFixed(2)} | ${early}`;
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
    return 'failed | ';
  } finally {
    await close();
  }
}

try {
  console.log('| Ten steps in Gitea | Seconds | Looks that came too early |\n|---|---|---|');
  for (const [name, start] of Object.entries(STARTERS))
    if (!positionals.length || positionals.some((word) => name.includes(word)))
      console.log(`| ${name} | ${await measure(start)} |`);
} finally {
  await stopServer();
}
process.exit();
