// Spends a few cents on each provider whose key is set. LIVE_MODELS, a list of 'provider/model-id', names others.
import { ActionSpace, ConfigError, type JsonSchema } from 'tabwright';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { toJsonSchema } from '../../src/actions/json-schema.ts';
import { parseOutput } from '../../src/actions/output.ts';
import { toModel } from '../../src/providers/resolve.ts';
import { CONVERSATION } from '../providers/fixtures.ts';

const DEFAULTS = [
  'anthropic/claude-haiku-5-5',
  'openai/gpt-6-luna',
  'gemini/gemini-flash-latest',
  'huggingface/Qwen/Qwen3-VL-30B-A3B-Instruct',
];
const named = process.env.LIVE_MODELS?.split(',').map((name) => name.trim());

function hasKey(name: string): boolean {
  try {
    return Boolean(toModel(name));
  } catch (error) {
    if (error instanceof ConfigError && !named) return false;
    throw error;
  }
}

for (const name of named ?? DEFAULTS) {
  describe.skipIf(!hasKey(name))(name, () => {
    async function ask(text: string, schema: JsonSchema) {
      const messages = [{ role: 'user' as const, content: [{ type: 'text' as const, text }] }];
      const reply = await toModel(name).generate({
        system: 'Do as the user says.',
        messages,
        schema,
        maxOutputTokens: 4_000,
      });
      expect(reply.stop).toBe('end');
      expect(reply.usage?.inputTokens).toBeGreaterThan(0);
      // Nothing in these prompts asks for bare JSON, so this parses only if the schema was enforced or obeyed.
      return JSON.parse(reply.text);
    }

    test('chooses an action', async () => {
      const { actions } = await ask('Click the element whose id is e7.', new ActionSpace().jsonSchema());
      expect(actions[0]).toMatchObject({ command: 'click', target: 'e7' });
    });

    test('fills a record, a tuple and an optional field', async () => {
      const output = z.object({
        stock: z.record(z.string(), z.int().min(0)),
        size: z.tuple([z.number(), z.number()]),
        colour: z.string().optional(),
      });
      const json = await ask(
        'Describe this product: a mat, 40 by 60, with a stock of 3 in Oslo and 5 in Rome.',
        toJsonSchema(output),
      );
      expect(parseOutput(output, json)).toMatchObject({ stock: { Oslo: 3, Rome: 5 }, size: [40, 60] });
    });

    test('takes an image', async () => {
      const { text, stop } = await toModel(name).generate({ ...CONVERSATION, maxOutputTokens: 4_000 });
      expect({ stop, said: text.length > 0 }).toEqual({ stop: 'end', said: true });
    });
  });
}
