// The tools that a page declares through WebMCP. A browser without it refuses the protocol, and so has none.
import type { CDPSession } from 'playwright-core';
import { abortable, ignore } from '../core/deadline.ts';
import { causeOf, TabwrightError } from '../core/errors.ts';
import type { JsonSchema } from '../core/model.ts';
import { clip, quote } from '../core/text.ts';

/** A tool as the page describes it. None of this can be trusted. */
export interface DeclaredTool {
  name: string;
  description: string;
  inputSchema?: JsonSchema;
  /** It fills in a form, and leaves the sending to a person. */
  onlyFills: boolean;
}

type ToolAnswer = { output: unknown } | { problem: string };

/** Those of one tab's own document. A frame's are left out, since it may be an advertisement. */
export class PageTools {
  readonly #tools = new Map<string, DeclaredTool>();
  #root: { cdp: CDPSession; frameId: string } | undefined;

  get list(): DeclaredTool[] {
    return [...this.#tools.values()];
  }

  listen(cdp: CDPSession, frameId: string): void {
    this.#root = { cdp, frameId };
    const isOwn = (tool: { frameId: string }): boolean => tool.frameId === frameId;
    cdp.on('WebMCP.toolsAdded', ({ tools }) => {
      for (const { name, description, inputSchema, backendNodeId, annotations } of tools.filter(isOwn)) {
        const onlyFills = backendNodeId !== undefined && !annotations?.autosubmit;
        this.#tools.set(name, { name, description, inputSchema, onlyFills });
      }
    });
    cdp.on('WebMCP.toolsRemoved', ({ tools }) => {
      for (const { name } of tools.filter(isOwn)) this.#tools.delete(name);
    });
    const enable = (): void => void cdp.send('WebMCP.enable').catch(ignore);
    cdp.on('Page.frameNavigated', ({ frame, type }) => {
      if (frame.id !== frameId) return;
      this.#tools.clear();
      // A page that comes back from the cache does not declare its tools again.
      if (type === 'BackForwardCacheRestore') cdp.send('WebMCP.disable').then(enable, ignore);
    });
    enable();
  }

  /** Throws if the page has no such tool. */
  get(name: string): DeclaredTool {
    const tool = this.#tools.get(name);
    if (tool) return tool;
    const others = clip([...this.#tools.keys()].join(', '), 400);
    throw new TabwrightError(
      'not_found',
      `The page has no tool ${quote(name)}. ${others ? `It has ${others}.` : 'It has none.'}`,
    );
  }

  /** Resolves with the tool's answer, or with nothing if it gives none: it only fills a form, or its page has gone. */
  async call({ name, onlyFills }: DeclaredTool, input: object, signal: AbortSignal): Promise<ToolAnswer | undefined> {
    if (!this.#root) throw new TabwrightError('not_found', 'The page has no tools.');
    const { cdp, frameId } = this.#root;
    const answers = new Map<string, ToolAnswer>();
    let id = '';
    let end: () => void = ignore;
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    const onAnswer = ({ invocationId, status, output, errorText, exception }: ToolResponse): void => {
      const problem = errorText || causeOf(exception?.description ?? exception?.value ?? status);
      answers.set(invocationId, status === 'Completed' ? { output } : { problem });
      if (invocationId === id) end();
    };
    const onNavigated = ({ frame }: { frame: { id: string } }): void => void (frame.id === frameId && end());
    cdp.on('WebMCP.toolResponded', onAnswer).on('Page.frameNavigated', onNavigated);
    try {
      const calling = cdp.send('WebMCP.invokeTool', { frameId, toolName: name, input: { ...input } });
      id = (await abortable(calling, signal)).invocationId;
      if (!answers.has(id) && !onlyFills) await abortable(ended, signal);
      return answers.get(id);
    } finally {
      cdp.off('WebMCP.toolResponded', onAnswer).off('Page.frameNavigated', onNavigated);
      if (signal.aborted && id) cdp.send('WebMCP.cancelInvocation', { invocationId: id }).catch(ignore);
    }
  }
}

interface ToolResponse {
  invocationId: string;
  status: string;
  output?: unknown;
  errorText?: string;
  exception?: { description?: string; value?: unknown };
}
