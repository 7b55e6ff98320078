// The only code that runs in the page's own world, because an isolated world cannot see timers. It wraps the page's
// scheduling functions for the length of one action, and uses few built-ins, since a page may have replaced them.

const LONGEST_TIMER_MS = 1_000;
/** Animations, and timers that keep setting timers, get this long. */
const LONGEST_MOTION_MS = 700;
const LONGEST_CHAIN = 3;
const INPUT_EVENT =
  /^(pointer|mouse|key|drag|drop|focus|blur|composition|touch)|^(click|dblclick|auxclick|contextmenu|beforeinput|input|change|submit|wheel|scroll|paste|toggle|hashchange|popstate)$/;

type Callback = (...args: unknown[]) => unknown;
const page = window as unknown as Record<string, Callback>;

let undo: Array<() => void> = [];
/** When each timer that the action caused is due, by kind and handle. */
let due: Record<string, number> = {};
/** How many timers lie between the running callback and the input; 0 outside such a callback. */
let depth = 0;
/** Code that runs just after a caused response is taken to continue from it. */
let causedUntil = 0;
let armedAt = 0;
let downloads = 0;
let nativeFrame = page.requestAnimationFrame as Callback;
let nativeTimeout = page.setTimeout as Callback;

function isCaused(): boolean {
  if (depth > 0 || performance.now() < causedUntil) return true;
  const { event } = window;
  // UI frameworks defer their effects through a message channel.
  return !!event && (INPUT_EVENT.test(event.type) || (event.type === 'message' && event.target instanceof MessagePort));
}

function replace(name: string, wrap: (original: Callback) => Callback): void {
  const original = page[name];
  if (typeof original !== 'function') return;
  const wrapper = wrap((...args) => original.apply(window, args));
  page[name] = wrapper;
  undo.push(() => {
    if (page[name] === wrapper) page[name] = original;
  });
}

function track(set: string, clear: string, prefix: string, dueIn: (ms: number) => number | undefined): void {
  replace(set, (original) => (callback, ...rest) => {
    const wait = undo.length && typeof callback === 'function' && isCaused() ? dueIn(Number(rest[0]) || 0) : undefined;
    if (wait === undefined) return original(callback, ...rest);
    const level = depth + 1;
    const handle = original(
      function (this: unknown, ...args: unknown[]) {
        if (set !== 'setInterval') delete due[prefix + handle];
        depth = level;
        // The continuation of `await sleep()` runs after this callback has returned.
        if (level < LONGEST_CHAIN) causedUntil = performance.now() + 2;
        try {
          return (callback as Callback).apply(this, args);
        } finally {
          depth = 0;
        }
      },
      ...rest,
    );
    due[prefix + handle] = performance.now() + wait;
    return handle;
  });
  replace(clear, (original) => (handle) => {
    delete due[prefix + handle];
    return original(handle);
  });
}

export function arm(): void {
  disarm();
  armedAt = performance.now();
  nativeFrame = page.requestAnimationFrame as Callback;
  nativeTimeout = page.setTimeout as Callback;
  const moving = (): boolean => performance.now() - armedAt < LONGEST_MOTION_MS;
  track('setTimeout', 'clearTimeout', 't', (ms) =>
    ms <= LONGEST_TIMER_MS && (depth < LONGEST_CHAIN || (ms < 50 && moving())) ? ms : undefined,
  );
  track('setInterval', 'clearInterval', 't', (ms) => (ms < 50 ? LONGEST_MOTION_MS : undefined));
  track('requestAnimationFrame', 'cancelAnimationFrame', 'f', () =>
    depth < LONGEST_CHAIN || moving() ? 16 : undefined,
  );
  replace('fetch', (original) => (...args) => {
    const response = original(...args) as Promise<unknown>;
    if (!isCaused()) return response;
    return response.finally(() => {
      causedUntil = performance.now() + 20;
    });
  });
  // A download that a link starts makes no request that the page's debugger sees.
  const { navigation } = window as { navigation?: Partial<EventTarget> };
  const noteDownload = (event: Event & { downloadRequest?: string | null }): void => {
    if (typeof event.downloadRequest === 'string') downloads++;
  };
  navigation?.addEventListener?.('navigate', noteDownload);
  undo.push(() => navigation?.removeEventListener?.('navigate', noteDownload));
}

export function disarm(): void {
  for (const restore of undo) restore();
  undo = [];
  due = {};
  causedUntil = downloads = armedAt = 0;
}

/** Lets the page draw `frames` times. `wait` is the milliseconds until the next thing that the action set off is over. */
export async function tick(frames: number): Promise<{ wait: number; downloads: number }> {
  for (let frame = 0; frame < frames; frame++) {
    await new Promise((resolve) => {
      nativeFrame.call(window, resolve);
      nativeTimeout.call(window, resolve, 50); // a tab in the background does not draw
    });
  }
  const now = performance.now();
  let wait = 0;
  const expect = (ms: number): void => {
    wait = wait ? Math.min(wait, ms) : ms;
  };
  // A timer that is long overdue was cleared through a reference that the page took earlier.
  for (const handle in due) if ((due[handle] ?? 0) > now - 250) expect(Math.max(1, (due[handle] ?? 0) - now));
  for (const animation of armedAt ? document.getAnimations() : []) {
    const end = Number(animation.effect?.getComputedTiming().endTime);
    const isNew = animation.startTime === null || Number(animation.startTime) >= armedAt - 20;
    if (animation.playState === 'running' && isNew && end <= LONGEST_MOTION_MS && !isCosmetic(animation)) {
      expect(Math.max(1, end - Number(animation.currentTime)));
    }
  }
  return { wait, downloads };
}

/** A change of colour or shadow, such as every hovered button makes, shows nothing new. */
function isCosmetic(animation: Animation): boolean {
  return /color|shadow|outline|background|border|filter|fill|stroke/.test(
    (animation as CSSTransition).transitionProperty ?? '',
  );
}
