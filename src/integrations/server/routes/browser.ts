import { z } from 'zod';
import { COMMANDS, targetSchema } from '../../../actions/commands.ts';
import type { AnyAction, Target } from '../../../core/action.ts';
import type { Observation } from '../../../core/observation.ts';
import { HttpError } from '../../../http/http-error.ts';
import { elementSchema } from '../../../store/runs.ts';
import type { Conversation } from '../conversation.ts';
import type { ServiceSettings } from '../options.ts';
import { type Route, route } from '../route.ts';

const observation = z.looseObject({
  url: z.string(),
  title: z.string(),
  text: z.string().describe('What a model would read'),
  elements: z.array(elementSchema),
  screenshot: z.looseObject({ mediaType: z.string(), data: z.string().describe('Base64') }).optional(),
}) as z.ZodType as z.ZodType<Observation>;

const reply = z.object({
  ok: z.boolean(),
  message: z.string(),
  pageChanged: z.boolean(),
  data: z.unknown().optional(),
  observation: observation.optional(),
});

const aim = {
  target: targetSchema.optional().describe('An element id, visible text, { name, role, near } or { x, y }'),
  selector: z.string().min(1).optional().describe('A CSS selector, in place of target'),
};

const STATUSES: Record<string, number> = { invalid: 400, policy: 403, browser: 503 };

export function browserRoutes({ evaluate, agent }: ServiceSettings, conversation: Conversation): Route[] {
  const act = async (action: AnyAction): Promise<Response> => {
    const result = await conversation.act(action);
    return Response.json(result, { status: result.ok ? 200 : (STATUSES[result.error.kind] ?? 422) });
  };
  return [
    route({
      method: 'get',
      path: '/api/browser/state',
      summary: 'The page, as a model would see it',
      input: z.object({ screenshot: z.stringbool().default(false) }),
      reply: observation,
      handle: ({ screenshot }) => conversation.look(screenshot),
    }),
    route({
      method: 'post',
      path: '/api/browser/navigate',
      summary: 'Open an address',
      input: COMMANDS.navigate.schema.strict(),
      reply,
      handle: (fields) => act({ command: 'navigate', ...fields }),
    }),
    route({
      method: 'post',
      path: '/api/browser/click',
      summary: 'Click an element',
      input: z.strictObject({ ...COMMANDS.click.schema.shape, ...aim }),
      reply,
      handle: (fields) => act({ command: 'click', ...aimed(fields) }),
    }),
    route({
      method: 'post',
      path: '/api/browser/type',
      summary: "Replace a field's text",
      input: z.strictObject({ ...COMMANDS.type.schema.shape, ...aim }),
      reply,
      handle: (fields) => act({ command: 'type', ...aimed(fields) }),
    }),
    route({
      method: 'post',
      path: '/api/browser/evaluate',
      summary: 'Evaluate JavaScript in the page, if that has been enabled',
      input: z.looseObject({ code: COMMANDS.evaluate.schema.shape.code.optional() }),
      reply,
      handle({ code }) {
        if (evaluate || agent.actions.get('evaluate')) return act({ command: 'evaluate', code });
        throw new HttpError('forbidden', 'evaluate is off. Start the service with the evaluate option to allow it.');
      },
    }),
  ];
}

function aimed({ selector, target, ...fields }: { selector?: string; target?: Target }): { target: Target } {
  const given = selector ? { selector } : target;
  if (!given || (selector && target))
    throw new HttpError('invalid', 'Give either a target, such as "e12" or visible text, or a CSS selector.');
  return { ...fields, target: given };
}
