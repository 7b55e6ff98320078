// Answers each call of a test from its recording, and has the model make the recording where there is none.
import type { TestInfo } from '@playwright/test';
import { toJsonSchema } from '../../actions/json-schema.ts';
import type { AgentParts, Extractor, WaitForOptions } from '../../agent/options.ts';
import { WAIT_FOR_MS } from '../../agent/wait-for.ts';
import { isKind, TabwrightError } from '../../core/errors.ts';
import { createEvents, emit } from '../../core/events.ts';
import type { DecideContext, Planner } from '../../core/planner.ts';
import type { Run } from '../../core/run.ts';
import type { Decision } from '../../core/step.ts';
import { digestOfInstructions } from '../../replay/record.ts';
import { digestOf, type Recording } from '../../replay/recording.ts';
import { RecordingStore } from '../../replay/recording-store.ts';
import { misfit, Replay } from '../../replay/replay.ts';
import { inert } from '../../safety/terminal.ts';
import { memoryStore } from '../../store/memory-store.ts';
import { type PageData, readPage } from './page-script.ts';
import type { RecordingFile, SavedCall } from './recording-file.ts';
import {
  baseOf,
  withBase,
  withDestinationsAsPaths,
  withIdsOf,
  withoutBase,
  withWholeDestinations,
} from './relocate.ts';
import {
  arrive,
  fieldsIn,
  partOf,
  recordClaim,
  recordExtraction,
  replayClaim,
  replayExtraction,
} from './saved-reads.ts';

interface RecordingOptions {
  file: RecordingFile;
  testInfo: TestInfo;
  baseURL: string | undefined;
  /** Why there is no model, if there is none. */
  lack: string | undefined;
  instructions?: string;
  recordings?: { waitMs?: number };
}

/** The call in progress. */
interface Call {
  /** What the call is known by in the file. */
  key: string;
  /** What its addresses are relative to. */
  base?: string;
  planner?: Planner;
  /** When `waitFor` gives up, by `performance.now()`. */
  until?: number;
}

/** As long as Playwright's own assertions wait. */
const DEFAULT_WAIT_MS = 5_000;
/** A test's time limit is set for replays, and a model is slower. */
const MODEL_ALLOWANCE_MS = 120_000;
const SLOT = 'call';

export class RecordedCalls implements Planner {
  /** How often each call has been made. One that threw is not counted, so that a retry of it is the same call. */
  readonly #counts = new Map<string, number>();
  readonly #waitMs: number;
  #call: Call | undefined;

  constructor(
    private readonly parts: AgentParts,
    private readonly options: RecordingOptions,
  ) {
    this.#waitMs = options.recordings?.waitMs ?? DEFAULT_WAIT_MS;
  }

  /** Runs one of the agent's methods, which was given `text` and `options`. */
  async during<T>(verb: string, text: string, options: WaitForOptions, work: () => Promise<T>): Promise<T> {
    // The agent itself refuses a second call while one is in progress.
    if (this.#call || verb === 'observe') return work();
    const name = `${verb} ${withoutBase(text, baseOf('', this.options.baseURL))}`;
    const count = (this.#counts.get(name) ?? 0) + 1;
    const until = verb === 'waitFor' ? performance.now() + (options.timeoutMs ?? WAIT_FOR_MS) : undefined;
    this.#call = { key: count > 1 ? `${name} (${count})` : name, until };
    try {
      const result = await work();
      this.#counts.set(name, count);
      return result;
    } finally {
      this.#call = undefined;
    }
  }

  async decide(context: DecideContext): Promise<Decision> {
    const call = this.#call;
    if (!call) return this.parts.planner.decide(context);
    call.base ??= baseOf(context.observation.url, this.options.baseURL);
    call.planner ??= context.claim ? this.#claimPlanner(call, context) : await this.#taskPlanner(call, context);
    return call.planner.decide(context);
  }

  async conclude(run: Run): Promise<void> {
    await (this.#call ? this.#call.planner : this.parts.planner)?.conclude?.(run);
  }

  readonly extract: Extractor = async (instruction, schema, { url, ...given }) => {
    const { extractor, executor, judge } = this.parts;
    const { errorStatus, file } = await arrive(this.parts, url, this.#waitMs, given.signal);
    const options = { ...given, file: given.file ?? file };
    // Another schema, or another part of the page, asks for other data in the same words.
    const asked = [...fieldsIn(toJsonSchema(schema)), options.within ? partOf(options.within) : ''].join('\n');
    const key = `${this.#call?.key} [${digestOf(asked).slice(0, 6)}]`;
    const call = { key, base: baseOf(executor.session.page.url(), this.options.baseURL) };
    const saved = this.#saved(call);
    const failure = errorStatus && { complete: false, reason: `The server answered ${errorStatus}.` };
    if (saved && 'script' in saved) {
      const replaying = replayExtraction(executor, saved, schema, { ...options, waitMs: this.#waitMs });
      return { ...(await replaying.catch((error) => this.#outOfDate(error))), ...failure };
    }

    this.#requireModel(saved);
    if (!extractor || !judge) throw new TabwrightError('config', 'extract needs a model, and a planner is not one.');
    const extracting = () => extractor(instruction, schema, options);
    if (saved) return { ...(await extracting()), ...failure };
    const task = { instruction, schema, options, extracting };
    const { extracted, recorded } = await recordExtraction(executor, judge, task);
    this.#keep(call, recorded);
    return { ...extracted, ...failure };
  };

  #claimPlanner(call: Call, { claim = '' }: DecideContext): Planner {
    const { planner, executor, judge } = this.parts;
    const saved = this.#saved(call);
    // A script is cheap and sees the whole page, so it does the waiting of `waitFor`, which only watches the view.
    const waitMs = (): number => (call.until === undefined ? this.#waitMs : call.until - performance.now());
    if (saved && 'script' in saved)
      return {
        decide: (context) =>
          replayClaim(executor.session, saved, context, waitMs()).catch((error) => this.#outOfDate(error)),
      };
    this.#requireModel(saved);
    if (saved) return planner;

    let judged: PageData | undefined;
    return {
      // The page may have moved on by the time that the model has answered.
      decide: async (context) => {
        judged = context.observation.dialog ? undefined : await readPage(executor.session);
        return planner.decide(context);
      },
      conclude: async (run) => {
        const needsModel =
          run.status !== 'succeeded'
            ? 'the claim did not hold when it was recorded'
            : 'no script could be written for it';
        const canWrite = run.status === 'succeeded' && judge && judged;
        if (canWrite && judged) this.#keep(call, await recordClaim(judge, claim, judged, run.variables));
        else this.#keep(call, { needsModel }, { isQuiet: run.status !== 'succeeded' });
      },
    };
  }

  async #taskPlanner(call: Call, context: DecideContext): Promise<Planner> {
    const saved = this.#saved(call);
    const recording = saved && 'recording' in saved ? saved.recording : undefined;
    const misfitting = recording && this.#misfit(recording, context);
    if (recording && !misfitting) return this.#replaying(withIdsOf(context.observation, recording, context.variables));
    this.#requireModel(recording ? undefined : saved, misfitting);
    return saved && !recording ? this.parts.planner : this.#recording(call, context);
  }

  #misfit(recording: Recording, { variables }: DecideContext): string | undefined {
    const hasOtherInstructions = recording.instructions !== digestOfInstructions(this.options.instructions);
    return hasOtherInstructions ? 'it was made under other instructions' : misfit(recording, variables);
  }

  /** As with a snapshot, a difference fails the test. To mend the recording unasked would hide what has broken. */
  async #replaying(recording: Recording): Promise<Planner> {
    const { replay, recordings, reasons } = this.#replay('read');
    await recordings.write(withDestinationsAsPaths(recording), SLOT);
    return {
      decide: (context) =>
        replay.decide(context).catch((error) => {
          if (!isKind(error, 'replay')) throw error;
          return this.#outOfDate(new TabwrightError('replay', reasons.diverged ?? error.message, { cause: error }));
        }),
      conclude: (run) => replay.conclude(run),
    };
  }

  #recording(call: Call, { observation }: DecideContext): Planner {
    const { replay, recordings, reasons } = this.#replay('read-write');
    return {
      decide: (context) => replay.decide(context),
      conclude: async (run) => {
        await replay.conclude(run);
        const { recording } = (await recordings.read(SLOT)) ?? {};
        const why =
          run.status === 'succeeded' ? 'a follow-up is never replayed' : 'it did not succeed when it was recorded';
        // Ids are told from where the browser came to be, which a redirect may have chosen.
        const saved = recording
          ? { recording: { ...withWholeDestinations(recording), url: observation.url } }
          : { needsModel: reasons.unsaved?.replace(/\.$/, '') ?? why };
        this.#keep(call, saved, { isQuiet: run.status !== 'succeeded' });
        if (recording && run.output !== undefined && !recording.output)
          this.#warn(call, 'its output has to be read by one. Follow it with extract, which replays');
      },
    };
  }

  /** A replay over a store of its own, which holds the recording of one call. */
  #replay(mode: 'read' | 'read-write') {
    const { planner, perception, executor } = this.parts;
    const store = memoryStore();
    const reasons: Partial<Record<string, string>> = {};
    const events = createEvents().on('replay', (event) => {
      reasons[event.outcome] = event.reason;
      emit(this.parts.events, { ...event, recording: this.#call?.key ?? event.recording });
    });
    const replay = new Replay(this.options.lack ? undefined : planner, {
      replay: mode,
      recordings: { only: SLOT, waitMs: this.#waitMs, maxAgeDays: Number.POSITIVE_INFINITY },
      instructions: this.options.instructions,
      store,
      events,
      perception,
      executor,
    });
    return { replay, recordings: new RecordingStore(store), reasons };
  }

  #saved({ key, base }: Call): SavedCall | undefined {
    const saved = this.options.file.get(key);
    if (saved) this.options.file.keep(key, saved);
    return withBase(saved, base);
  }

  #keep(call: Call, saved: SavedCall, { isQuiet = false } = {}): void {
    this.options.file.keep(call.key, withoutBase(saved, call.base));
    if ('needsModel' in saved && !isQuiet) this.#warn(call, saved.needsModel);
  }

  /** Throws unless the model may be asked. `saved` says why no recording will do; without it, one is to be made. */
  #requireModel(saved: SavedCall | undefined, misfitting?: string): void {
    const { file, lack, testInfo } = this.options;
    const problem = misfitting ? `Its recording does not fit: ${misfitting}.` : 'It has no recording.';
    const refusal =
      saved && 'needsModel' in saved
        ? lack && `It needs a model (${saved.needsModel}). ${lack}`
        : file.isWritable
          ? lack && `${problem} Making one takes a model. ${lack}`
          : `${problem} None is made with CI set, or with --update-snapshots=none. ${file.howToRecord}`;
    if (refusal) {
      file.miss ??= new TabwrightError('replay', `agent.${this.#call?.key}: ${refusal}`);
      throw new TabwrightError('replay', refusal);
    }
    if (testInfo.timeout) testInfo.setTimeout(testInfo.timeout + MODEL_ALLOWANCE_MS);
  }

  #outOfDate(error: unknown): never {
    if (!isKind(error, 'replay', 'script', 'invalid')) throw error;
    const advice = `If the page is right, the recording is out of date. ${this.options.file.howToRecord}`;
    throw new TabwrightError('replay', `${error.message}\n${advice}`, { cause: error });
  }

  #warn({ key }: Call, reason: string): void {
    const description = `agent.${key} will need a model each time: ${reason}`;
    this.options.testInfo.annotations.push({ type: 'needs a model', description });
    console.warn(inert(description));
  }
}
