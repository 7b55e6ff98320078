import { Session } from '../../browser/session.ts';
import { ConfigError, TabwrightError } from '../../core/errors.ts';
import { Executor } from '../../executor/executor.ts';
import { Perception } from '../../perception/perception.ts';
import { EXIT } from '../exit-codes.ts';
import { checkWritable, write } from '../files.ts';
import type { CommandHandler } from '../invocation.ts';
import { browserOf, executorOptionsOf } from '../library-options.ts';
import { askSession } from '../sessions/client.ts';
import { print, printJson } from '../terminal.ts';

export const perform: CommandHandler = async (invocation) => {
  const {
    args: [url],
    settings,
    signal,
  } = invocation;
  if (url === undefined) {
    if (settings.full) throw new ConfigError('--full needs an address. In a session, use "tabwright do read".');
    return askSession({ action: { command: settings.screenshot ? 'screenshot' : 'observe' } }, invocation);
  }
  const { full, pageTokens, screenshot: file, json, actionTimeoutMs } = settings;
  checkWritable(file);
  const session = new Session(browserOf(settings));
  const executor = new Executor(session, { ...executorOptionsOf(settings), actionTimeoutMs });
  try {
    const { error } = await executor.execute({ command: 'navigate', url }, { signal, opening: true });
    if (error) throw new TabwrightError(error.kind, error.message);
    const maxTokens = full ? Number.POSITIVE_INFINITY : pageTokens;
    const { screenshot, ...observation } = await new Perception(session).observe({
      maxTokens,
      screenshot: Boolean(file),
      signal,
    });
    if (json) printJson(observation);
    else print(observation.text);
    if (file && !screenshot) throw new TabwrightError('timeout', 'No screenshot could be taken of this page.');
    if (file && screenshot) write(file, Buffer.from(screenshot.data, 'base64'));
    return EXIT.ok;
  } finally {
    await session.close();
  }
};
