import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { createEvents, type Events } from '../../core/events.ts';
import { type JobEvent, startWorker } from '../../integrations/queue/worker.ts';
import { EXIT } from '../exit-codes.ts';
import { type CommandHandler, untilAborted } from '../invocation.ts';
import { agentOptionsOf } from '../library-options.ts';
import { loggerOf } from '../logs.ts';
import type { Settings } from '../settings-schema.ts';
import { firstLine } from '../show-steps.ts';
import { selectionOf } from '../task-selection.ts';
import { print, printStderr, type TextStyle } from '../terminal.ts';

const TONES: Record<JobEvent['state'], TextStyle> = {
  started: 'dim',
  done: 'green',
  retrying: 'yellow',
  failed: 'red',
};

export const perform: CommandHandler = async ({ settings, signal }) => {
  const { redis, queue, concurrency, datasetDir, quiet } = settings;
  if (!redis) throw new ConfigError('Name the server with --redis or TABWRIGHT_REDIS, such as redis://127.0.0.1:6379.');
  const { suite, miniwobDir } = await selectionOf(settings);
  const [events, logger] = [createEvents(), loggerOf(settings)];
  if (settings.metricsPort !== undefined) print(`Metrics at ${await serveMetrics(events, settings)}`);
  const worker = await startWorker({
    ...agentOptionsOf(settings),
    onJob: quiet || logger ? undefined : showJob,
    events,
    logger,
    redis,
    queue,
    concurrency,
    datasetDir,
    suite,
    miniwobDir,
  });
  print('Waiting for jobs');
  await untilAborted(signal);
  await worker.close();
  return EXIT.ok;
};

function showJob({ id, kind, state, message = '' }: JobEvent): void {
  printStderr(`${kind} ${id} `, [TONES[state], state], message && `: ${firstLine(message)}`);
}

/** For as long as the process lasts. Gives the address. */
async function serveMetrics(events: Events, { metricsPort, metricsHost = '127.0.0.1' }: Settings): Promise<string> {
  const metrics = (await import('../../telemetry/metrics.ts')).prometheusMetrics(events);
  const server = createServer(async ({ url = '' }, response) => {
    if (url.split('?')[0] !== '/metrics') response.writeHead(404).end();
    else response.writeHead(200, { 'content-type': metrics.contentType }).end(await metrics.text());
  });
  await once(server.listen(metricsPort, metricsHost), 'listening').catch((cause) => {
    throw new ConfigError(`Cannot serve the metrics (${messageOf(cause)}). Choose another --metrics-port.`, { cause });
  });
  return `http://${metricsHost}:${(server.address() as AddressInfo).port}/metrics`;
}
