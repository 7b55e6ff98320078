// A tool that the page declares through WebMCP.
import { z } from 'zod';
import type { ArgsOf } from '../../actions/commands.ts';
import type { DeclaredTool } from '../../browser/page-tools.ts';
import { TabwrightError } from '../../core/errors.ts';
import { mapStrings } from '../../core/placeholders.ts';
import { clip, quote } from '../../core/text.ts';
import type { Handler } from '../operation.ts';

const LONGEST_SHOWN = 4_000;
const LONGEST_KEPT = 100_000;

/** Many tools answer as an MCP server would. */
const mcpResult = z.object({
  content: z.array(z.object({ type: z.literal('text'), text: z.string() })),
  isError: z.boolean().optional(),
});

export const callTool: Handler<ArgsOf<'call_tool'>> = {
  async run({ tool: name, input = {} }, operation) {
    const { tab, session, signal } = operation;
    const { clean } = session.redactor;
    const tool = tab.tools.get(name);
    checkFields(tool, input);
    await operation.begin({ compare: true });
    operation.input.landed = true;
    const answer = await tab.guard(tab.tools.call(tool, input, signal), Number.POSITIVE_INFINITY).catch((error) => {
      if (!tab.dialog) throw error;
    });
    await operation.settle();

    const called = `The page's tool ${quote(name)}`;
    const failure = (said: string): TabwrightError =>
      new TabwrightError('action', `${called} failed: ${quote(clean(said), 600)}`);
    if (!answer)
      return { message: `${called} ${tool.onlyFills ? 'filled in its form, and did not send it' : 'was called'}.` };
    if ('problem' in answer) throw failure(answer.problem);
    const { data: result } = mcpResult.safeParse(answer.output);
    const text = result?.content.map((part) => part.text).join('\n');
    if (result?.isError) throw failure(text ?? '');
    const data = mapStrings(text ?? answer.output ?? null, clean);
    const json = clean(JSON.stringify(data));
    const message = `${called} returned ${clip(json, LONGEST_SHOWN)}`;
    return { message, data: json.length > LONGEST_KEPT ? clip(json, LONGEST_KEPT) : data, changed: false };
  },
};

/** The browser checks nothing. The values are left to the page, whose patterns must not be run in this process. */
function checkFields({ name, inputSchema }: DeclaredTool, input: object): void {
  const required = z.array(z.string()).safeParse(inputSchema?.required).data ?? [];
  const missing = required.filter((field) => !Object.hasOwn(input, field));
  if (missing.length)
    throw new TabwrightError(
      'invalid',
      `The tool ${quote(name)} needs ${quote(missing.join(', '), 200)} in its input.`,
    );
}
