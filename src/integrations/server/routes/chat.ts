import { z } from 'zod';
import { aClaim, runOptions } from '../../../agent/options.ts';
import type { AnyAction } from '../../../core/action.ts';
import { messageOf } from '../../../core/errors.ts';
import { HttpError } from '../../../http/http-error.ts';
import { actionSchema } from '../../../store/runs.ts';
import { messageSchema, replyOf } from '../conversation.ts';
import { CONFIRM_MODES } from '../options.ts';
import { acceptedRun, type Route, route } from '../route.ts';
import {
  DONE,
  done,
  outlineOf,
  requiredText,
  runOutline,
  status,
  unreadable,
  variables,
  waitForRun,
} from '../schemas.ts';
import type { ServiceParts } from '../service-parts.ts';

export function chatRoutes({ settings, activity, feed, conversation, status: statusNow }: ServiceParts): Route[] {
  return [
    route({
      method: 'post',
      path: '/api/chat',
      summary: 'Give the agent a goal, or answer its question',
      input: z.strictObject({
        message: requiredText('a goal or an answer'),
        url: requiredText('an address').optional().describe('Where to start. By default, wherever the browser is'),
        variables: variables.optional(),
        output: z.record(z.string(), z.unknown()).optional().describe("The JSON Schema of the run's output"),
        strategy: runOptions.shape.strategy,
        verify: aClaim.optional().describe('A claim that must hold for the run to succeed; true for the goal itself'),
        confirm: z.enum(CONFIRM_MODES).optional().describe('Which actions wait for an approval'),
        answers: z
          .string()
          .nullish()
          .describe("The id of the status's question, which must still be waiting; null for a new goal"),
        wait: waitForRun,
      }),
      reply: z.object({ reply: z.string(), run: runOutline }),
      accepted: 'Unless wait is true, the run has started',
      async handle({ wait, output, ...said }) {
        const started = conversation.say({ ...said, output: output && schemaFrom(output), mustOpen: wait === 'start' });
        if (wait !== true) return acceptedRun(started, wait);
        const run = await started.result;
        return { reply: replyOf(run), run: outlineOf(run) };
      },
    }),
    route({
      method: 'get',
      path: '/api/chat/history',
      summary: 'What has been said, oldest first',
      reply: z.object({ messages: z.array(messageSchema), unreadable }),
      async handle() {
        const { items, unreadable } = await conversation.history.list();
        return { messages: items, unreadable };
      },
    }),
    route({
      method: 'get',
      path: '/api/chat/status',
      summary: 'What is running, and what waits for a person',
      reply: status,
      handle: statusNow,
    }),
    route({
      method: 'get',
      path: '/api/chat/events',
      summary: 'The status, then every event of every run, as server-sent events',
      reply: 'text/event-stream',
      handle: () => feed.open(statusNow()),
    }),
    route({
      method: 'post',
      path: '/api/chat/initialize',
      summary: 'Start the browser now, and not on first use',
      input: z.strictObject({ fresh: z.boolean().default(false).describe('Close the one that is open first') }),
      reply: status,
      handle: ({ fresh }) => conversation.initialize(fresh).then(statusNow),
    }),
    route({
      method: 'post',
      path: '/api/chat/clear',
      summary: 'Forget the conversation. Runs, tests and the browser stay',
      reply: done,
      handle: () => conversation.clear().then(() => DONE),
    }),
    route({
      method: 'post',
      path: '/api/chat/stop',
      summary: "Stop a run, by default the conversation's, whether it is at work or waits for an answer",
      input: z.strictObject({ runId: z.string().optional() }),
      reply: z.object({ stopped: z.array(z.string()) }),
      handle: async ({ runId }) => ({ stopped: await conversation.stop(runId) }),
    }),
    route({
      method: 'post',
      path: '/api/chat/approvals/:id',
      summary: 'Allow or deny an action that is waiting, or give one to do in its place',
      input: z.strictObject({
        answer: z.union([z.enum(['allow', 'deny']), actionSchema], 'expected "allow", "deny" or an action'),
      }),
      reply: done,
      handle({ answer }, id) {
        // Checked first, so that a slip leaves the approval waiting.
        activity.approvals.answer(id, typeof answer === 'string' ? answer : parseAction(answer));
        return DONE;
      },
    }),
  ];

  function parseAction(given: unknown): AnyAction {
    try {
      return settings.agent.actions.parse(given);
    } catch (error) {
      throw new HttpError('invalid', messageOf(error));
    }
  }
}

function schemaFrom(json: Record<string, unknown>): z.ZodType {
  try {
    return z.fromJSONSchema(json);
  } catch (error) {
    throw new HttpError('invalid', `output is not a JSON Schema that can be used: ${messageOf(error)}`);
  }
}
