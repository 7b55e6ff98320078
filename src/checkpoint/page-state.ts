import { randomUUID } from 'node:crypto';
import type { FrameContext } from '../browser/frame-context.ts';
import type * as State from '../browser/in-page/state.ts';
import source from '../browser/in-page/state.ts?page';

type PageStateApi = typeof State;

/** Calls one of the functions in `in-page/state`, in a document's isolated world. */
export function callState<Name extends keyof PageStateApi>(
  frame: FrameContext,
  name: Name,
  args: Parameters<PageStateApi[Name]>,
): Promise<ReturnType<PageStateApi[Name]>> {
  const objectGroup = randomUUID();
  return frame
    .ask(async ({ contextId }) => {
      const { result } = await frame.cdp.send('Runtime.evaluate', { expression: source, contextId, objectGroup });
      const all = args.map((value) => ({ value }));
      return (await frame.invoke(result.objectId ?? '', name, all)).value as ReturnType<PageStateApi[Name]>;
    })
    .finally(() => frame.release(objectGroup));
}
