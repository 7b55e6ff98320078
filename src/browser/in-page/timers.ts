// The only code that runs in the page's own world, because an isolated world cannot see timers. It wraps the page's
// scheduling functions for the length of one action, and uses few built-ins, since a page may have replaced them.

const LONGEST_TIMER_MS = 1_000;
/** Animations, and timers that keep setting timers, get this long. */
const LONGEST_MOTION_MS = 700;
const LONGEST_CHAIN = 3;
const LONGEST_RELAY = 100;
const OVERDUE_MS = 250;
/** A longer timer is taken for the page's housekeeping, not for a way to undo what is about to be sent. */
const LONGEST_DELAY_MS = 30_000;
/** How long a countdown, or a worker that has been given a message, is taken to go on. */
const OPEN_ENDED_MS = 10_000;
/** A worker is given this long to begin a request, which is then awaited. */
const WORKER_START_MS = 150;
const INPUT_EVENT =
  /^(pointer|mouse|key|drag|drop|focus|blur|composition|touch)|^(click|dblclick|auxclick|contextmenu|beforeinput|input|change|submit|wheel|scroll|paste|toggle|hashchange|popstate)$/;
const BODY_READERS = ['json', 'text', 'blob', 'arrayBuffer'];

/** What the action has set off. */
export interface Tick {
  /** Milliseconds until the next thing that is waited for is over. */
  wait: number;
  /** Milliseconds until the last thing that is not waited for is over. */
  laterMs: number;
  downloads: number;
  messaged?: 'peer' | 'port';
}

type Callback = (this: unknown, ...args: unknown[]) => unknown;
type Methods = Record<string, Callback>;
const page = window as unknown as Methods;

let undo: Array<() => void> = [];
/** When each timer that the action caused is due, by kind and handle. */
let due: Record<string, number> = {};
/** The same for those that are too long to wait for. */
let later: Record<string, number> = {};
/** The action sent a message to a peer, or to a port that may be a shared worker's. */
let messaged: Tick['messaged'];
/** How many timers lie between the running callback and the input; 0 outside such a callback. */
let depth = 0;
/** Above 0 while code may be running that awaited a caused timer or response. */
let resuming = 0;
/** How many caused messages have yet to arrive, and how many in a row were posted in answer to another. */
let travelling = 0;
let relayed = 0;
let armedAt = 0;
let downloads = 0;
let written: Promise<unknown> | undefined;
let nativeFrame = page.requestAnimationFrame as Callback;
let nativeTimeout = page.setTimeout as Callback;

/** UI frameworks defer their effects through a message channel. */
function isRelaying(): boolean {
  return window.event?.type === 'message' && window.event.target instanceof MessagePort;
}

function isCaused(): boolean {
  return depth > 0 || resuming > 0 || INPUT_EVENT.test(window.event?.type ?? '') || isRelaying();
}

function isMoving(): boolean {
  return performance.now() - armedAt < LONGEST_MOTION_MS;
}

/** Takes what runs until the next timer to be caused. A span on the clock would run out on a busy machine. */
function resume(): void {
  resuming++;
  nativeTimeout.call(window, () => resuming && resuming--, 0);
}

function replace(owner: object | undefined, name: string, wrap: (original: Callback) => Callback): void {
  const methods = owner as Methods | undefined;
  const original = methods?.[name];
  if (!methods || typeof original !== 'function') return;
  const wrapper = wrap(methods === page ? (...args) => original.apply(window, args) : original);
  methods[name] = wrapper;
  undo.push(() => {
    if (methods[name] === wrapper) methods[name] = original;
  });
}

function followTimers(set: string, clear: string, prefix: string, dueIn: (ms: number) => number | undefined): void {
  replace(page, set, (original) => (callback, ...rest) => {
    if (!undo.length || typeof callback !== 'function' || !isCaused()) return original(callback, ...rest);
    const ms = Number(rest[0]) || 0;
    const wait = dueIn(ms);
    if (wait === undefined) {
      const handle = original(callback, ...rest);
      const isOnce = set === 'setTimeout' && ms > LONGEST_TIMER_MS;
      if (ms >= 50 && ms <= LONGEST_DELAY_MS)
        later[prefix + handle] = performance.now() + (isOnce ? ms : Math.max(ms, OPEN_ENDED_MS));
      return handle;
    }
    const level = depth + 1;
    const handle = original(
      function (this: unknown, ...args: unknown[]) {
        if (set !== 'setInterval') delete due[prefix + handle];
        depth = level;
        // The continuation of `await sleep()` runs after this callback has returned.
        if (level < LONGEST_CHAIN) resume();
        try {
          return (callback as Callback).apply(this, args);
        } finally {
          depth = 0;
        }
      },
      ...rest,
    );
    due[prefix + handle] = performance.now() + wait;
    // One that is passed by a later timer was cleared through a reference that the page took earlier.
    nativeTimeout.call(window, () => delete due[prefix + handle], wait + OVERDUE_MS);
    return handle;
  });
  replace(page, clear, (original) => (handle) => {
    delete due[prefix + handle];
    delete later[prefix + handle];
    return original(handle);
  });
}

function followPromise(owner: object | undefined, name: string): void {
  replace(
    owner,
    name,
    (original) =>
      function (...args) {
        const promise = original.apply(this, args) as Promise<unknown> | undefined;
        return isCaused() && promise?.finally ? promise.finally(resume) : promise;
      },
  );
}

/** After input, the browser holds messages back until it has drawn, so waiting for a frame does not wait for them. */
function followMessages(): void {
  replace(
    window.MessagePort?.prototype,
    'postMessage',
    (post) =>
      function (...args) {
        post.apply(this, args);
        if (!undo.length || !isCaused()) return;
        messaged ??= 'port';
        relayed = isRelaying() ? relayed + 1 : 0;
        if (relayed < LONGEST_RELAY) escort(post);
      },
  );
}

/** Calls `note` when the action makes the page call this method. */
function followCalls(owner: object | undefined, name: string, note: () => void): void {
  replace(
    owner,
    name,
    (original) =>
      function (...args) {
        if (undo.length && isCaused()) note();
        return original.apply(this, args);
      },
  );
}

function followWorkers(): void {
  const noteWorker = (): void => {
    due.worker = performance.now() + WORKER_START_MS;
    later.worker = performance.now() + OPEN_ENDED_MS;
    nativeTimeout.call(window, () => delete due.worker, WORKER_START_MS);
  };
  followCalls(window.Worker?.prototype, 'postMessage', noteWorker);
  followCalls(window.ServiceWorker?.prototype, 'postMessage', noteWorker);
  followCalls(window.BroadcastChannel?.prototype, 'postMessage', () => {
    messaged ??= 'port';
  });
  followCalls(window.RTCDataChannel?.prototype, 'send', () => {
    messaged = 'peer';
  });
}

/**
 * A sender cannot see its message arrive, so one of our own is queued behind it. Ours makes the trip twice, because a
 * message to a port whose handler is running is queued only when that returns.
 */
function escort(post: Callback): void {
  try {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: isLastTrip }) => {
      if (!isLastTrip) return void post.call(port2, true);
      travelling--;
      port1.close();
    };
    post.call(port2, false);
    travelling++;
  } catch {
    // The page has replaced MessageChannel, and must not fail for our sake.
  }
}

/** A download that a link starts makes no request that the page's debugger sees. */
function countDownloads(): void {
  const { navigation } = window as { navigation?: Partial<EventTarget> };
  const noteDownload = (event: Event & { downloadRequest?: string | null }): void => {
    if (typeof event.downloadRequest === 'string') downloads++;
  };
  navigation?.addEventListener?.('navigate', noteDownload);
  undo.push(() => navigation?.removeEventListener?.('navigate', noteDownload));
}

/** The clipboard is never read, since it may hold the user's own things. What the page writes to it is noted instead. */
function followClipboard(): void {
  const follow = (name: string, textIn: (content: unknown) => unknown): void =>
    replace(
      window.Clipboard?.prototype,
      name,
      (write) =>
        function (...args) {
          const writing = write.apply(this, args) as Promise<void> | undefined;
          // The page gets a promise of its own, so that a refusal which it ignores is still reported as unhandled.
          written = writing?.then?.(() => textIn(args[0])).catch(() => undefined);
          return writing?.then?.((result) => result) ?? writing;
        },
    );
  follow('writeText', (text) => `${text}`);
  follow('write', async (items) => (await (items as ClipboardItem[])[0]?.getType('text/plain'))?.text());
}

/** The text that the page has put on the clipboard since `arm`. */
export async function takeWrittenText(): Promise<string | undefined> {
  const text = await written;
  return typeof text === 'string' ? text : undefined;
}

export function arm(): void {
  disarm();
  armedAt = performance.now();
  nativeFrame = page.requestAnimationFrame as Callback;
  nativeTimeout = page.setTimeout as Callback;
  followTimers('setTimeout', 'clearTimeout', 't', (ms) =>
    ms <= LONGEST_TIMER_MS && (depth < LONGEST_CHAIN || (ms < 50 && isMoving())) ? ms : undefined,
  );
  followTimers('setInterval', 'clearInterval', 't', (ms) => (ms < 50 ? LONGEST_MOTION_MS : undefined));
  followTimers('requestAnimationFrame', 'cancelAnimationFrame', 'f', () =>
    depth < LONGEST_CHAIN || isMoving() ? 16 : undefined,
  );
  followPromise(page, 'fetch');
  for (const reader of BODY_READERS) followPromise(window.Response?.prototype, reader);
  followMessages();
  followWorkers();
  countDownloads();
  followClipboard();
}

export function disarm(): void {
  for (const restore of undo) restore();
  undo = [];
  due = {};
  later = {};
  messaged = written = undefined;
  resuming = relayed = downloads = armedAt = 0;
}

/** Lets the page draw `frames` times. */
export async function tick(frames: number): Promise<Tick> {
  for (let frame = 0; frame < frames; frame++) {
    await new Promise((resolve) => {
      nativeFrame.call(window, resolve);
      nativeTimeout.call(window, resolve, 50); // a tab in the background does not draw
    });
  }
  const now = performance.now();
  let wait = travelling ? 1 : 0;
  const expect = (ms: number): void => {
    wait = wait ? Math.min(wait, ms) : ms;
  };
  for (const handle in due) expect(Math.max(1, (due[handle] ?? 0) - now));
  for (const animation of armedAt ? document.getAnimations() : []) {
    const end = Number(animation.effect?.getComputedTiming().endTime);
    const isNew = animation.startTime === null || Number(animation.startTime) >= armedAt - 20;
    if (animation.playState === 'running' && isNew && end <= LONGEST_MOTION_MS && !isCosmetic(animation)) {
      expect(Math.max(1, end - Number(animation.currentTime)));
    }
  }
  let laterMs = 0;
  for (const handle in later) laterMs = Math.max(laterMs, (later[handle] ?? 0) - now);
  return { wait, laterMs, downloads, messaged };
}

/** A change of colour or shadow, such as every hovered button makes, shows nothing new. */
function isCosmetic(animation: Animation): boolean {
  return /color|shadow|outline|background|border|filter|fill|stroke/.test(
    (animation as CSSTransition).transitionProperty ?? '',
  );
}
