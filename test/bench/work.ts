// The tokens and the replays of the work suite:
// npx tsx test/bench/work.ts [--seeds N] [--second-run changed] [--resume FILE]
// The model is scripted. It answers with the oracle's decisions, through the real conversation and the Claude adapter.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import {
  evaluate,
  listTasks,
  type Oracle,
  type PlannerFactory,
  type SecondRunMode,
  type Task,
} from '../../dist/eval.js';
import { type Decision, Inference } from '../../dist/index.js';
import { anthropic } from '../../dist/providers.js';
import { BASELINES } from '../../src/eval/baselines.ts';
import { scoreTable, secondRunTable } from '../../src/eval/score-table.ts';
import { followingReplay } from '../../src/eval/second-run.ts';
import { anthropicApi } from '../providers/apis/anthropic.ts';
import { anthropicCache, type SeenRequest, tokensIn, usagesOf } from './prompt-cache.ts';

const { values } = parseArgs({
  options: {
    seeds: { type: 'string', default: '1' },
    'second-run': { type: 'string', default: 'same' },
    resume: { type: 'string' },
  },
});

/** The run in progress. Each starts with nothing cached. */
let requests: SeenRequest[] = [];
let decision: Decision = { actions: [] };

const service = createServer(async (request, response) => {
  const body = Object(await json(request));
  const number = requests.push({ ...anthropicApi.request.parse(body), body });
  const calls = [
    ...(decision.note ? [{ name: 'note', input: { text: decision.note } }] : []),
    ...decision.actions.map(({ command, ...input }) => ({ name: command, input })),
  ].map((call, index) => ({ ...call, id: `call_${number}_${index}` }));
  const {
    inputTokens = 0,
    cachedInputTokens = 0,
    cacheWriteTokens = 0,
  } = usagesOf(requests, anthropicCache(512)).at(-1) ?? {};
  const usage = {
    input_tokens: inputTokens - cachedInputTokens - cacheWriteTokens,
    cache_read_input_tokens: cachedInputTokens,
    cache_creation_input_tokens: cacheWriteTokens,
    output_tokens: tokensIn(JSON.stringify(calls)),
  };
  response.end(JSON.stringify({ ...Object(anthropicApi.call(calls, 'sealed')), usage }));
});
await new Promise<void>((resolve) => service.listen(0, '127.0.0.1', resolve));
const baseURL = `http://127.0.0.1:${(service.address() as AddressInfo).port}/v1`;

// Each task keeps its oracle for the model, and so spares the run that the oracle would make for comparison.
let solution: Oracle | undefined;
const suite = (await listTasks({ suite: 'work' })).map(
  (task): Task => ({
    ...task,
    async setup(stage) {
      const { oracle, ...trial } = await task.setup(stage);
      solution = oracle;
      return trial;
    },
  }),
);

const planner: PlannerFactory = (episode) => {
  const oracle = followingReplay(BASELINES.oracle({ ...episode, oracle: solution } as never));
  const inference = new Inference(anthropic('claude-sonnet-5-6', { baseURL, apiKey: 'unused' }));
  requests = [];
  return {
    async decide(context) {
      decision = await oracle.decide(context);
      return inference.decide(context);
    },
  };
};

const result = await evaluate({
  suite,
  agent: { recovery: true },
  planner,
  seeds: Number(values.seeds),
  secondRun: values['second-run'] as SecondRunMode,
  resume: values.resume,
  parallel: 1,
  onProgress: ({ episode: { task, seed, steps, reason, secondRun } }) =>
    console.error(task, seed, `${steps} steps`, reason ?? secondRun?.reason ?? ''),
}).finally(() => service.close().closeAllConnections());

const scores = [...result.tasks, { ...result, task: 'all' }];
const tables = [
  scoreTable(
    'Family',
    scores.map((score) => [score.task, score]),
  ),
  secondRunTable(
    'Second run',
    scores.flatMap(({ task, secondRuns }) => (secondRuns ? [[task, secondRuns]] : [])),
  ),
];
for (const rows of tables) console.log(`\n${rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
