// Narrows the schema of a step's reply, for models that need a shorter lead.
import { COMMANDS } from '../../actions/commands.ts';
import type { JsonSchema, ModelRequest } from '../../core/model.ts';

/** A request for the next step of a run. Its prompt is complete as it stands. */
export interface StepRequest extends ModelRequest {
  /** The element ids that the model has been shown. */
  ids?: string[];
}

interface Command {
  properties: { command: { const: string } } & Record<string, JsonSchema>;
  required: string[];
}

interface ReplySchema {
  properties: { actions: { items: Command | { anyOf: Command[] }; maxItems?: number } };
}

const TARGET_FIELDS = ['target', 'to'];

/** Changes `schema` in place. */
export function limitActions(schema: JsonSchema, most: number): void {
  (schema as unknown as ReplySchema).properties.actions.maxItems = most;
}

/** The same request, whose schema lets the built-in commands aim at nothing but the ids on the page. */
export function withPageTargets(request: StepRequest): StepRequest {
  const { ids } = request;
  if (!ids || !request.schema) return request;
  const schema = structuredClone(request.schema);
  const { actions } = (schema as unknown as ReplySchema).properties;
  const commands = 'anyOf' in actions.items ? actions.items.anyOf : [actions.items];
  const usable = commands.filter((command) => narrow(command, ids));
  if (!usable.length) return request;
  actions.items = { anyOf: usable };
  return { ...request, schema };
}

/** Changes `command` in place, and says whether it can still be used. A target that may be a point is left alone. */
function narrow({ properties, required }: Command, ids: string[]): boolean {
  if (!Object.hasOwn(COMMANDS, properties.command.const)) return true;
  const fields = TARGET_FIELDS.filter((name) => properties[name]?.type === 'string');
  for (const name of fields) {
    if (ids.length) properties[name] = { type: 'string', enum: ids };
    else delete properties[name];
  }
  return required.every((name) => name in properties);
}
