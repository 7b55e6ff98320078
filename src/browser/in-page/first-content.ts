// Whether a document is still too bare, or too early, to be worked in.
import { descendants } from './flat-tree.ts';
import { styleOf } from './measures.ts';
import { busySigns } from './readiness.ts';
import { isDrawn } from './visibility.ts';

const USABLE =
  'a[href],button,input,select,textarea,canvas,iframe,frame,embed,object,video,[role=button],[contenteditable]';
const LONGEST_SPLASH = 100;

/** `scripts` are on their way; it only shows that it is `busy`; or it is `blank`, and has scripts that may fill it. */
export function whatIsAwaited(): 'scripts' | 'busy' | 'blank' | undefined {
  if (lacksScripts()) return 'scripts';
  const { body, scripts } = document;
  if (!scripts.length || !body) return undefined;
  let isPainted = false;
  let length = 0;
  for (const node of descendants(body)) {
    if (node instanceof Text && node.parentElement?.checkVisibility()) length += node.data.trim().length;
    if (length > LONGEST_SPLASH) return undefined;
    if (!(node instanceof Element) || !isDrawn(node)) continue;
    if (node.matches(USABLE)) return undefined;
    isPainted ||= node.matches('img,svg') || styleOf(node).backgroundColor !== 'rgba(0, 0, 0, 0)';
  }
  if (length || document.getAnimations().length) return busySigns() > 0 ? 'busy' : undefined;
  return isPainted ? undefined : 'blank';
}

/** For a page that was loading before anyone watched its requests. Another site's optional script is not waited for. */
function lacksScripts(): boolean {
  if (document.readyState === 'complete') return false;
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const isParsed = Boolean(navigation?.domContentLoadedEventStart);
  return [...document.scripts].some(
    ({ src, async, noModule }) =>
      src.startsWith('http') &&
      !noModule &&
      (async ? new URL(src).origin === location.origin : !isParsed) &&
      !performance.getEntriesByName(src).length,
  );
}
