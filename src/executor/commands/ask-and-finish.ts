// The commands that speak to the user rather than to the page.
import type { ArgsOf } from '../../actions/commands.ts';
import { abortable } from '../../core/deadline.ts';
import type { Handler } from '../operation.ts';

export const askUser: Handler<ArgsOf<'ask_user'>> = {
  async run({ question }, { context: { options, signal, offTheClock } }) {
    const answer = await offTheClock(abortable(Promise.resolve(options.askUser?.(question, { signal })), signal));
    if (answer === undefined)
      return { message: `Waiting for an answer to: ${question}`, pending: { kind: 'question', question } };
    return { message: `The user answered: ${answer}`, data: answer };
  },
};

export const finish: Handler<ArgsOf<'finish'>> = {
  run: async ({ status, message, output }) => ({
    message: message || `The task ${status}.`,
    ...(output !== undefined && { data: output }),
  }),
};
