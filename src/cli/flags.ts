/** Flags as the help shows them, and what each is for. */
export type Flags = Record<string, string>;

/** The flags that commands share, by the heading that they are listed under. Each is also a `TABWRIGHT_*` variable. */
export const FLAG_GROUPS = {
  Model: {
    '-m, --model <provider/id>': 'such as anthropic/claude-sonnet-5-6',
    '--fast-model <provider/id>': 'for simple steps',
    '--vision-model <provider/id>': 'for steps with a screenshot',
    '--code-model <provider/id>': 'for scripts',
    '--price <input,output>': "--model's dollars per million tokens, where they are not known",
  },
  Prompt: {
    '--instructions <text>': 'your own standing instructions',
    '--prompt <profile>': 'default, or compact for small models',
    '--vision <when>': 'when the model sees a screenshot: auto, always or never',
  },
  Limits: {
    '--max-steps <n>': 'for each run (default: 30)',
    '--max-tokens <n>': 'for each run',
    '--max-cost-usd <dollars>': 'for each run',
    '--timeout-ms <ms>': 'for each run',
  },
  Page: {
    '--page-tokens <n>': 'the budget for one observation (default: 4000)',
    '--action-timeout-ms <ms>': 'for one action (default: 30000)',
    '--input <style>': "direct, or human to move like a person's",
  },
  Policy: {
    '--allowed-origins <list>': 'the only origins that pages may reach',
    '--blocked-origins <list>': 'origins that pages may never reach',
    '--asset-origins <list>': 'more origins, only for images, scripts and data',
    '--upload-dirs <list>': 'folders that files may be uploaded from',
    '--download-dir <folder>': 'where downloads are saved',
    '--secret <name=VARIABLE@origins>': "lets {{name}} type that variable's value, on those origins; repeatable",
    '--dry-run': 'find each target, but do nothing',
    '--evaluate': 'allow JavaScript to be run in the page',
  },
  Approval: {
    '--confirm': 'ask before each action',
    '--confirm-when <when>': 'ask always, once for a batch, or only when risky',
  },
  Browser: {
    '--headed': 'show the window',
    '--browser <path>': 'Chrome, Chromium or Edge (default: the first that is found)',
    '--connect <endpoint>': 'use a running browser, through CDP or a Playwright server',
    '--connect-header <name: value>': 'sent when connecting, such as a key; repeatable',
    '--storage-state <file>': 'keep cookies and storage in this file',
    '--user-data-dir <folder>': 'use a persistent browser profile',
    '--proxy <list>': 'such as http://host:3128',
    '--viewport <size>': 'such as 1280x720',
    '--browser-arg <argument>': 'passed to the browser; repeatable',
    '--profile': 'present the browser as an ordinary desktop one',
  },
  Session: {
    '-s, --session <name>': 'which lasting session (default: default)',
  },
  Store: {
    '--store <place>': 'a folder, a redis:// address or none, for runs and recordings (default: .tabwright)',
    '--queue <name>': "in Redis, whose workers' store to use (default: tabwright)",
  },
  Recording: {
    '--replay <mode>': 'off, read, or read-write to learn a goal once and then replay it',
    '--screenshots': "keep a screenshot with each step, for the run's report",
  },
  Service: {
    '--port <n>': '0 takes any free one (default: 4177)',
    '--host <address>': 'where to listen (default: 127.0.0.1)',
    '--allowed-hosts <list>': 'more names that the Host header may hold',
    '--cors-origins <list>': 'origins whose pages may call the API',
    '--max-runs <n>': 'how many runs there may be at once',
    '--max-body-bytes <n>': 'the largest request',
    '--max-memory-mb <n>': 'with --store none, how much history to keep (default: 100)',
  },
  Queue: {
    '--redis <url>': 'such as redis://127.0.0.1:6379',
    '--queue <name>': "the queue's name (default: tabwright)",
    '--concurrency <n>': 'jobs at once (default: 1)',
    '--dataset-dir <folder>': 'where dataset shards are written',
    '--metrics-port <n>': 'serve Prometheus metrics there, at /metrics',
    '--metrics-host <address>': 'where to serve them (default: 127.0.0.1)',
  },
  Telemetry: {
    '--log-level <level>': 'write JSON logs to standard error: debug, info, warn or error',
  },
} satisfies Record<string, Flags>;

/** `maxSteps` is `--max-steps`. */
export function flagOf(setting: string): string {
  return `--${setting.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** `--max-steps` is `TABWRIGHT_MAX_STEPS`. */
export function envNameOf(flag: string): string {
  return `TABWRIGHT_${/--([\w-]+)/.exec(flag)?.[1]?.replaceAll('-', '_').toUpperCase()}`;
}

/** The library's messages name its options, and the flags are called the same. */
export function withFlagNames(message: string): string {
  return message
    .replace(/\b(?:limits|policy)\.([a-z]+[A-Z]\w+)/g, (_, setting) => flagOf(setting))
    .replace(/\{ variables: \{ ([\w-]+): … \} \}/, '--var $1=…')
    .replace(/\{ prices: \{.*?\} \} \}/, '--price <input,output> per million tokens')
    .replace(/\breplay: '([\w-]+)'/, '--replay $1')
    .replace('Use another id, or deleteRun()', 'Use another --id')
    .replace('Point executablePath at', 'Point --browser or TABWRIGHT_BROWSER at')
    .replace('leave "headless" on', 'leave out --headed');
}
