import { fork } from 'node:child_process';
import { once } from 'node:events';
import { TabwrightError } from '../../core/errors.ts';
import type { CommandHandler } from '../invocation.ts';
import { askSession } from '../sessions/client.ts';
import type { HostStart } from '../sessions/host.ts';

export const perform: CommandHandler = async (invocation) => {
  const {
    args: [url],
    settings,
    signal,
  } = invocation;
  // Its output would keep a shell that reads ours waiting. The settings stay out of its command line, which others can read.
  const host = fork(process.argv[1] ?? '', ['host-session'], { detached: true, stdio: 'ignore' });
  host.send(settings);
  const died: HostStart = { error: { kind: 'browser', message: "The session's process ended as it started." } };
  const { error } = await Promise.race([
    once(host, 'message', { signal }).then(([start]): HostStart => start),
    once(host, 'close').then(() => died),
  ]).catch(() => {
    host.kill();
    throw new TabwrightError('aborted', 'Stopped.');
  });
  if (error) throw new TabwrightError(error.kind, error.message);
  return askSession({ action: url ? { command: 'navigate', url } : { command: 'observe' } }, invocation);
};
