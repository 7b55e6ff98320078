// An action as it is typed in a shell: `type e3 "Ada Lovelace" submit=true`, or one JSON object.
import type { z } from 'zod';
import type { ActionSpace } from '../../actions/action-space.ts';
import { isRecord, splitCommand } from '../../actions/repair.ts';
import type { AnyAction } from '../../core/action.ts';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { parseJson } from '../../providers/provider-error.ts';

/** Words without a `name=` fill the command's other fields, in their order. */
export function actionFromWords([first = '', ...words]: string[], actions: ActionSpace): AnyAction {
  const isJson = first.trimStart().startsWith('{');
  if (isJson && (words.length || !isRecord(parseJson(first))))
    throw new ConfigError('That is not one JSON object. Put it in single quotes, as in \'{"command":"back"}\'.');
  const input = isJson ? parseJson(first) : { command: first, ...fieldsFrom(first, words, actions) };
  try {
    return actions.parse(input);
  } catch (cause) {
    throw new ConfigError(messageOf(cause), { cause });
  }
}

function fieldsFrom(typed: string, words: string[], actions: ActionSpace): Record<string, unknown> {
  const { command = typed } = splitCommand({ command: typed }, actions.names);
  const shape: Record<string, z.ZodType> | undefined = actions.get(command)?.schema.shape;
  if (!shape) return {};
  const names = Object.keys(shape);
  const nameIn = (word: string): string | undefined => names.find((name) => word.startsWith(`${name}=`));
  const unnamed = names.filter((name) => !words.some((word) => nameIn(word) === name));

  const fields: Record<string, unknown> = {};
  for (const word of words) {
    const named = nameIn(word);
    const name = named ?? unnamed.shift();
    const type = name && shape[name];
    if (!name || !type || name in fields)
      throw new ConfigError(
        `${quote(word)} is one value too many for ${command}, whose fields are: ${names.join(', ') || 'none'}. Put text that has spaces in quotes.`,
      );
    fields[name] = fieldValue(named ? word.slice(named.length + 1) : word, type);
  }
  return fields;
}

/** A list or an object is written as JSON. Anything else stays text, which parsing makes a number or a switch if need be. */
function fieldValue(text: string, type: z.ZodType): unknown {
  const json = parseJson(text);
  return json && typeof json === 'object' && type.safeParse(json).success ? json : text;
}
