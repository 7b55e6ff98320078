// What went wrong in the page, as a model is told of it.
import type { ArgsOf } from '../../actions/commands.ts';
import type { ActionResult, LogEntry } from '../../core/action.ts';
import { plural, quote } from '../../core/text.ts';
import type { Handler } from '../operation.ts';

export const logs: Handler<ArgsOf<'logs'>> = {
  async run(_, { session, tab }) {
    // What the page has logged so far arrives before the answer to any question.
    await (await tab.mainFrame()).call('parsed');
    const { entries, dropped } = session.log.take();
    if (!entries.length) return { message: 'There are no new console errors or failed requests.', data: [] };
    const lines = entries.map(({ kind, text, times }) => `${kind}: ${text}${times ? ` (${times} times)` : ''}`);
    const cut = dropped ? `, after ${dropped} that were not kept` : '';
    return { message: `${plural(entries.length, 'new error')}${cut}:\n${lines.join('\n')}`, data: entries };
  },
};

/** Adds what an action caused to its result. The message leaves out the requests that it has told of already. */
export function withLogs(result: ActionResult, entries: LogEntry[] = []): ActionResult {
  if (!entries.length) return result;
  const { requests = [], details = {} } = result;
  const told = [details.errorStatus, ...requests.map(({ status }) => status)];
  const isTold = ({ kind, status }: LogEntry): boolean =>
    kind === 'request' && (status ? told.includes(status) : details.networkError !== undefined);
  const [first, ...more] = entries.filter((entry) => !isTold(entry));
  if (!first) return { ...result, logs: entries };
  const message = `${result.message} The page logged an error: ${quote(first.text, 120)}${more.length ? ', and more' : ''}.`;
  return { ...result, message, logs: entries };
}
