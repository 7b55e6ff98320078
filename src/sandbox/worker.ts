// The thread that holds one QuickJS interpreter. The host ends it, so nothing here is disposed of.
import { createRequire } from 'node:module';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { QuickJSHandle, QuickJSSyncVariant } from 'quickjs-emscripten-core';
import { BusyClock } from './busy-clock.ts';
import type { Guest } from './guest.ts';
import { FILENAME, type SandboxTurn, type WorkerMessage, type WorkerSetup } from './protocol.ts';

type Unmeasured<T> = T extends unknown ? Omit<T, 'memoryMb' | 'outputBytes'> : never;

const MB = 2 ** 20;
const PAGES_PER_MB = 16;
const SMALLEST_HEAP_MB = 16;
/** Any more, and the thread's own stack overflows before QuickJS notices. */
const STACK_BYTES = 256 * 1024;
/** Later lines count as output, but do not reach the host, which they could flood. */
const MOST_LOG_LINES = 1_000;
/** What a turn may take beyond its payload. */
const ENVELOPE_BYTES = 65_536;

const port = parentPort as MessagePort;
const setup: WorkerSetup = workerData;
const clock = new BusyClock(setup.clock);
let outputBytes = 0;
let logLines = 0;

/** QuickJS's own memory limit does not hold, so the heap that it lives in is capped instead. */
class Heap extends WebAssembly.Memory {
  full = false;

  override grow(pages: number): number {
    this.full = true;
    const before = super.grow(pages);
    this.full = false;
    return before;
  }
}

const heap = new Heap({ initial: SMALLEST_HEAP_MB * PAGES_PER_MB, maximum: setup.memoryMb * PAGES_PER_MB });

function post(message: Unmeasured<WorkerMessage>): void {
  port.postMessage({ ...message, memoryMb: Math.ceil(heap.buffer.byteLength / MB), outputBytes });
}

function exceed(limit: 'memoryMb' | 'outputBytes'): never {
  post({ type: 'exceeded', limit });
  process.exit();
}

function spendOutput(text: string): void {
  outputBytes += Buffer.byteLength(text);
  if (outputBytes > setup.outputBytes) exceed('outputBytes');
}

function log(text: string): void {
  spendOutput(`${text}\n`);
  if (++logLines <= MOST_LOG_LINES) post({ type: 'log', text });
}

function postTurn(json: string): void {
  const turn: SandboxTurn = JSON.parse(json);
  if (turn.type === 'threw' && heap.full) exceed('memoryMb');
  if (turn.type === 'returned') spendOutput(turn.json ?? '');
  else if (json.length > setup.outputBytes + ENVELOPE_BYTES) exceed('outputBytes');
  post({ type: 'turn', json });
}

async function main(): Promise<void> {
  // This program is run from a string, so its own `require` would look in the working directory.
  const load = createRequire(setup.hostFile);
  const { newQuickJSWASMModuleFromVariant, newVariant }: typeof import('quickjs-emscripten-core') =
    load('quickjs-emscripten-core');
  const variant: QuickJSSyncVariant = load('@jitl/quickjs-wasmfile-release-sync').default;
  const vm = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory: heap }))).newContext();
  vm.runtime.setMaxStackSize(STACK_BYTES);
  // Bun can end a thread only while it is in JavaScript, so the interpreter is made to call some now and then.
  vm.runtime.setInterruptHandler(() => false);

  const compile = (body: string, inProbe: boolean): QuickJSHandle | undefined => {
    // On one line with the body, so that line numbers are the script's own.
    const result = vm.evalCode(`(async function () {${body}\n})`, FILENAME, { compileOnly: inProbe });
    if (!result.error) return result.value;
    const { message = 'it could not be compiled', stack = '' } = vm.dump(result.error) ?? {};
    return void post({ type: 'syntax', message, stack, inProbe });
  };

  const globals = vm.newString(JSON.stringify({ functions: setup.functions, variables: setup.variables }));
  const write = vm.newFunction('write', (line) => log(vm.getString(line)));
  const guest = vm.callMethod(vm.evalCode(setup.guest, 'guest.js').unwrap(), 'install', [globals, write]).unwrap();
  const tell = (method: keyof Guest, ...args: QuickJSHandle[]): QuickJSHandle =>
    vm.callMethod(guest, method, args).unwrap();

  const advance = (answer: string | undefined): void => {
    if (answer === undefined) {
      const script = (setup.probe === undefined || compile(setup.probe, true)) && compile(setup.code, false);
      if (!script) return;
      tell('start', script);
    } else {
      // A string that does not fit is written over the start of the heap, rather than refused.
      if (answer.length * 3 > setup.memoryMb * MB) exceed('memoryMb');
      vm.newString(answer).consume((text) => tell('answer', text));
    }
    vm.runtime.executePendingJobs().unwrap();
    postTurn(tell('turn').consume((json) => vm.getString(json)));
  };

  port.on('message', (answer: string | undefined) => {
    try {
      clock.time(() => advance(answer));
    } catch (error) {
      postTurn(JSON.stringify({ type: 'threw', message: String(error), stack: '' }));
    }
  });
  post({ type: 'ready' });
}

void main();
