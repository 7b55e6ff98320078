import { z } from 'zod';
import { ConfigError } from '../../core/errors.ts';
import { checkOptions } from '../../core/options.ts';
import type { McpHttpOptions } from './http.ts';
import { Toolbox, type ToolOptions } from './toolbox.ts';

/** The tools' options, and the server's own. */
export interface McpOptions extends ToolOptions {
  /** Which actions the client's user is asked about. A client that cannot ask is refused them. Default `never`. */
  confirm?: 'never' | 'risky' | 'always';
  /** Serves Streamable HTTP, in place of standard input and output. */
  http?: McpHttpOptions;
}

/** A server that is listening. */
export interface McpService {
  /** With `http`: where clients connect, such as `http://127.0.0.1:4178/mcp`. */
  url?: string;
  /** With `http`: what they send as `Authorization: Bearer …`. */
  token?: string;
  /** Resolves once `close` was called, or the client on standard input has left, and the browser is closed. */
  closed: Promise<void>;
  close(): Promise<void>;
}

const mcpOptions = z.looseObject({ confirm: z.enum(['never', 'risky', 'always']).optional() });

/** Serves each command as an MCP tool: over HTTP, or on standard input and output, which nothing else may then use. */
export async function serveMcp(options: McpOptions = {}): Promise<McpService> {
  checkOptions('serveMcp', mcpOptions, options);
  const { confirm = 'never', http, ...tools } = options;
  if (confirm !== 'never' && tools.policy?.confirm)
    throw new ConfigError("serveMcp: give confirm, which asks the client's user, or policy.confirm, not both.");
  const { serverFactory } = await import('./tool-server.ts');
  const toolbox = new Toolbox('serveMcp', tools, confirm);
  const newServer = serverFactory(toolbox);

  let leave = (): void => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  const overStdio = async (): Promise<{ close(): Promise<void> }> => {
    const connection = (await import('@modelcontextprotocol/server/stdio')).serveStdio(newServer);
    process.stdin.once('end', leave).once('close', leave);
    return { close: () => connection.close() };
  };
  const server = await (http ? (await import('./http.ts')).serveHttp(newServer, http) : overStdio()).catch(
    async (error) => {
      await toolbox.close();
      throw error;
    },
  );
  const closed = left.then(() => server.close()).finally(() => toolbox.close());
  return {
    ...server,
    closed,
    close() {
      leave();
      return closed;
    },
  };
}
