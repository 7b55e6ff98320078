// The commands and their flags. A command's code is loaded only when it is called.
import type { FLAG_GROUPS, Flags } from './flags.ts';
import type { CommandHandler } from './invocation.ts';

export interface CommandEntry {
  about: string;
  /** Flags of its own, which are never read from the environment. */
  flags?: Flags;
  groups: Array<keyof typeof FLAG_GROUPS>;
  /** Only another command calls it. */
  hidden?: true;
  load(): Promise<{ perform: CommandHandler }>;
}

const AGENT = ['Model', 'Prompt', 'Limits', 'Policy', 'Page', 'Browser', 'Recording', 'Telemetry'] as const;

const VARIABLES = { '--var <name=value>': 'a value for {{name}}; repeatable' };
const SCHEMA = { '--schema <file>': "a JSON Schema for the run's output" };
const JSON_OUT = { '--json': 'print the result as JSON' };
const PICTURE = { '--screenshot <file>': 'where to save a picture (default: a temporary folder)' };
const QUIET = { '-q, --quiet': 'show no progress' };
const OUTCOME = { '--report <file>': "write the run's HTML report", ...JSON_OUT, ...QUIET };

const SUITE = {
  '--suite <list>': 'builtin (the default), work, miniwob, miniwob-all, or a module that exports tasks',
  '--miniwob-dir <folder>': 'a copy of the MiniWoB++ pages',
};
const TASKS = {
  ...SUITE,
  '--tasks <list>': 'only these tasks',
  '--levels <list>': 'only these levels, from 1 to 4',
  '--seeds <n>': 'episodes for each task',
  '--first-seed <n>': 'where the seeds start',
  '--parallel <n>': 'episodes at once',
};

/** By name and arguments. */
export const COMMANDS: Record<string, CommandEntry> = {
  'run <goal>': {
    about: 'work toward a goal, once or for each row of a file',
    flags: {
      '-u, --url <address>': 'where to start',
      ...VARIABLES,
      ...SCHEMA,
      '--strategy <name>': 'step (no scripts), script or script-only',
      '--verify <claim>': 'succeed only if a separate model call finds this true; "true" stands for the goal itself',
      '--id <name>': 'names the work, so that doing it again goes on from where it was left',
      ...OUTCOME,
      '--each <file>': "a CSV, XLSX or JSON Lines file, whose columns fill the goal's {{names}}",
      '-o, --out <file>': 'with --each, where the results go: .csv or .jsonl',
      '--encoding <name>': "with --each, the file's encoding, such as windows-1252",
      '--sheet <name>': 'with --each, the sheet of the workbook',
      '--allow-empty': 'with --each, accept empty cells',
    },
    groups: [...AGENT, 'Approval', 'Store'],
    load: () => import('./commands/run.ts'),
  },
  'resume <run> [answer]': {
    about: 'go on with a paused or stopped run; answer its question, or say allow or deny',
    flags: OUTCOME,
    groups: [...AGENT, 'Approval', 'Store'],
    load: () => import('./commands/resume.ts'),
  },
  'replay [recording]': {
    about: 'do a recording or an earlier run again, with no model; or list the recordings',
    flags: { ...VARIABLES, ...SCHEMA, ...OUTCOME },
    groups: [...AGENT, 'Approval', 'Store'],
    load: () => import('./commands/replay.ts'),
  },
  'export [run]': {
    about: 'print a run, by default the last, as a Playwright test',
    flags: { '-o, --out <file>': 'write it there instead', '--title <text>': "the test's title" },
    groups: ['Store'],
    load: () => import('./commands/export.ts'),
  },
  'report [run]': {
    about: 'write a run, by default the last, as one HTML file',
    flags: { '-o, --out <file>': 'where to write it; - prints it (default: run-<id>.html)' },
    groups: ['Store'],
    load: () => import('./commands/report.ts'),
  },
  'observe [url]': {
    about: "print what a model would see of a page; with no address, of a session's",
    flags: {
      '--full': 'the whole page, with no budget',
      '--screenshot <file>': 'also save the JPEG that a model would be shown',
      ...JSON_OUT,
    },
    groups: ['Session', 'Policy', 'Page', 'Browser'],
    load: () => import('./commands/observe.ts'),
  },
  'open [url]': {
    about: 'start a browser session that lasts between commands',
    flags: { '--idle-minutes <n>': 'end it after this long without a command (default: 30)', ...JSON_OUT },
    groups: ['Session', 'Policy', 'Approval', 'Page', 'Browser'],
    load: () => import('./commands/open.ts'),
  },
  'do [action...]': {
    about: 'perform an action in a session, as in: do click e12; or list the actions',
    flags: { ...PICTURE, ...JSON_OUT },
    groups: ['Session'],
    load: () => import('./commands/do.ts'),
  },
  close: {
    about: 'end a session',
    flags: JSON_OUT,
    groups: ['Session'],
    load: () => import('./commands/close.ts'),
  },
  sessions: {
    about: 'list your open sessions',
    flags: JSON_OUT,
    groups: [],
    load: () => import('./commands/sessions.ts'),
  },
  'host-session': {
    about: "keep a session's browser",
    hidden: true,
    groups: [],
    load: () => import('./sessions/host.ts'),
  },
  runs: {
    about: 'list the runs in the store, newest first',
    flags: { '--days <n>': 'only those of the last days', ...JSON_OUT },
    groups: ['Store'],
    load: () => import('./commands/runs.ts'),
  },
  stats: {
    about: 'show cost, success by strategy, and cache hits',
    flags: { '--days <n>': 'only for the last days', ...JSON_OUT },
    groups: ['Store'],
    load: () => import('./commands/stats.ts'),
  },
  prune: {
    about: 'delete old runs from the store, with their cookies and checkpoints',
    flags: {
      '--older-than-days <n>': 'those that started longer ago; 0 takes all',
      '--paused': 'also runs that wait for a person',
      '--forget': 'keep no outcome of a run that sent something, so that its id or row would be sent again',
      '--dry-run': 'only say what would go',
      ...JSON_OUT,
    },
    groups: ['Store'],
    load: () => import('./commands/prune.ts'),
  },
  doctor: {
    about: 'check that everything a run needs is there',
    flags: { '--ask': 'also send the model one short request', ...JSON_OUT },
    groups: ['Model', 'Policy', 'Browser', 'Store'],
    load: () => import('./commands/doctor.ts'),
  },
  mcp: {
    about: 'serve the browser commands to an MCP client, over standard input and output or HTTP',
    flags: {
      '--http': 'serve Streamable HTTP at /mcp, to clients that send the token',
      '--port <n>': 'implies --http; 0 takes any free one (default: 4178)',
      '--host <address>': 'with --http, where to listen (default: 127.0.0.1)',
      '--allowed-hosts <list>': 'with --http, more names that the Host header may hold',
      '--cors-origins <list>': 'with --http, origins whose pages may call it',
    },
    groups: ['Policy', 'Approval', 'Page', 'Browser', 'Telemetry'],
    load: () => import('./commands/mcp.ts'),
  },
  serve: {
    about: 'start the HTTP service, and its page for people',
    groups: ['Service', ...AGENT, 'Approval', 'Store'],
    load: () => import('./commands/serve.ts'),
  },
  'test [tests...]': {
    about: "run the tests that were saved on the service's page, by default all of them",
    flags: {
      '--junit <file>': 'write the results as JUnit XML',
      ...VARIABLES,
      '--list': 'only list the tests',
      ...JSON_OUT,
      ...QUIET,
    },
    groups: [...AGENT, 'Store'],
    load: () => import('./commands/test.ts'),
  },
  worker: {
    about: 'take goals, benchmark episodes and dataset shards from a queue in Redis',
    flags: { ...SUITE, ...QUIET },
    groups: ['Queue', ...AGENT],
    load: () => import('./commands/worker.ts'),
  },
  eval: {
    about: 'measure a model on seeded tasks',
    flags: {
      '--planner <name>': 'a baseline in place of the model: oracle, random or idle',
      ...TASKS,
      '--second-run <data>': 'replay each completed episode: off, same (the default for work) or changed',
      '--list': 'only list the tasks',
      '--name <text>': 'what to call the results',
      '--resume <file>': 'add each episode to this file, and skip those that it has',
      '-o, --out <file>': 'write the results as JSON',
      '--report <file>': 'write the HTML report',
      '--compare <file>': 'earlier results to show in the report; repeatable',
      ...JSON_OUT,
      ...QUIET,
    },
    groups: ['Model', 'Prompt', 'Limits', 'Page', 'Browser'],
    load: () => import('./commands/eval.ts'),
  },
  dataset: {
    about: "write training data from the tasks' oracles, a teacher model or your own runs",
    flags: {
      '-o, --out <folder>': 'where to write it (default: dataset)',
      '-m, --model <provider/id>': 'a teacher, whose checked successes are kept',
      '--from-runs': 'use the runs in the store that succeeded',
      '--merge <folders>': 'join these shards',
      ...TASKS,
      '--hold-out <list>': 'tasks that go to test.jsonl alone',
      '--validation <share>': 'the share that goes to validation.jsonl (default: 0.1)',
      '--mistakes <share>': 'the share of episodes with a planted mistake (default: 0.2)',
      '--shard <index/count>': 'only every count-th seed, from index',
      '--secret <name=VARIABLE@origins>': "write that variable's value as {{name}}; repeatable",
      ...JSON_OUT,
      ...QUIET,
    },
    groups: ['Prompt', 'Browser', 'Store'],
    load: () => import('./commands/dataset.ts'),
  },
};
