import { Toolbox, type ToolOptions } from './toolbox.ts';
import { packageVersion } from './version.ts';

/** A server that is listening. */
export interface McpService {
  /** Resolves once the client has left, or `close` was called, and the browser is closed. */
  closed: Promise<void>;
  close(): Promise<void>;
}

const INSTRUCTIONS =
  'These tools operate a real browser. Start with navigate. Each tool waits for the page to settle and returns it, so there is no need to observe after one.';

/** Serves each command as an MCP tool on this process's standard input and output, which nothing else may then use. */
export async function serveMcp(options: ToolOptions = {}): Promise<McpService> {
  const [{ McpServer }, { serveStdio }] = await Promise.all([
    import('@modelcontextprotocol/server'),
    import('@modelcontextprotocol/server/stdio'),
  ]);
  const toolbox = new Toolbox('serveMcp', options);
  const connection = serveStdio(() => {
    const server = new McpServer({ name: 'tabwright', version: packageVersion() }, { instructions: INSTRUCTIONS });
    for (const { name, description, inputSchema, readOnly } of toolbox.tools) {
      const config = { description, inputSchema, ...(readOnly && { annotations: { readOnlyHint: true } }) };
      server.registerTool(name, config, async (fields, { mcpReq }) => {
        const { ok, text, screenshot, image = screenshot } = await toolbox.call(name, fields, mcpReq.signal);
        const images = image ? [{ type: 'image' as const, data: image.data, mimeType: image.mediaType }] : [];
        return { content: [{ type: 'text', text }, ...images], isError: !ok };
      });
    }
    return server;
  });

  let leave = (): void => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  process.stdin.once('end', leave).once('close', leave);
  const closed = left.then(() => connection.close()).finally(() => toolbox.close());
  return {
    closed,
    close() {
      leave();
      return closed;
    },
  };
}
