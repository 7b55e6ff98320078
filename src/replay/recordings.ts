import { ConfigError } from '../core/errors.ts';
import { checkOptions } from '../core/options.ts';
import { closest, quote } from '../core/text.ts';
import { checkRecord, readEach, type Unreadable } from '../store/records.ts';
import { type StoreSource, toStore } from '../store/to-store.ts';
import { idOf, type Recording } from './recording.ts';
import { recordingFormat } from './recording-format.ts';
import { type RecordingLimits, RecordingStore, recordingLimits, type StoredRecording } from './recording-store.ts';

/** A recording without its steps, and how it has fared. Times are ISO 8601. */
export interface RecordingSummary extends Pick<Recording, 'name' | 'goal' | 'url' | 'variables' | 'recordedAt'> {
  id: string;
  stepCount: number;
  uses: number;
  /** The share of uses that needed no repair, from 0 to 1. Absent until it has been used. */
  successRate?: number;
  lastUsedAt?: string;
  expiresAt?: string;
}

/** The recordings in a store. Each is known by its id, or by a name that you give it. */
export class Recordings {
  readonly #recordings: RecordingStore;

  /** `limits` are the agent's own, if it has any; they decide `expiresAt`. */
  constructor(store: StoreSource, limits: RecordingLimits = {}) {
    checkOptions('new Recordings', recordingLimits, limits);
    this.#recordings = new RecordingStore(toStore(store), limits);
  }

  /** Newest first. A record that cannot be read is listed apart, and hides none of the others. */
  async list(): Promise<{ recordings: RecordingSummary[]; unreadable: Unreadable[] }> {
    const { items, unreadable } = await readEach(await this.#recordings.ids(), (id) => this.#recordings.read(id));
    const recordings = items.map((entry) => this.#summarise(entry));
    return { recordings: recordings.sort((a, b) => b.recordedAt.localeCompare(a.recordedAt)), unreadable };
  }

  /** The recording itself, as plain JSON. Throws a `ConfigError` if there is none. */
  async get(idOrName: string): Promise<Recording> {
    return (await this.#find(idOrName)).recording;
  }

  /** Puts a recording into the store, in place of any with the same goal and starting page. Returns its id. */
  async add(json: unknown): Promise<string> {
    const recording = checkRecord(json, 'that was given', recordingFormat);
    if (recording.name) await this.#checkFree(recording.name, idOf(recording));
    await this.#recordings.write(recording);
    return idOf(recording);
  }

  /** Gives a recording a name. From then on it is kept until it is deleted. */
  async name(idOrName: string, name: string): Promise<void> {
    if (typeof name !== 'string' || !name.trim())
      throw new ConfigError("A recording's name must be text, as in name(id, 'refund').");
    const { id, recording } = await this.#find(idOrName);
    await this.#checkFree(name, id);
    await this.#recordings.write({ ...recording, name }, id);
  }

  /** Deletes a recording and its counts. Given its id, it deletes a damaged one too. */
  async delete(idOrName: string): Promise<void> {
    const isId = (await this.#recordings.ids()).includes(idOrName);
    await this.#recordings.remove(isId ? idOrName : (await this.#find(idOrName)).id);
  }

  async #find(idOrName: string): Promise<StoredRecording> {
    const byId = await this.#recordings.read(idOrName);
    if (byId) return byId;
    const entries = await this.#recordings.entries();
    const named = entries.find(({ recording }) => recording.name === idOrName);
    if (named) return named;
    const known = entries.map(({ id, recording }) => recording.name ?? id);
    const meant = closest(String(idOrName), known);
    throw new ConfigError(
      `The store has no recording ${quote(String(idOrName))}. ${meant ? `Did you mean ${quote(meant)}?` : 'List the recordings to see their ids and names.'}`,
    );
  }

  async #checkFree(name: string, own: string): Promise<void> {
    const entries = await this.#recordings.entries();
    const other = entries.find(({ id, recording }) => id !== own && (recording.name === name || id === name));
    if (other) throw new ConfigError(`${quote(name)} already names the recording ${other.id}. Choose another name.`);
  }

  #summarise(entry: StoredRecording): RecordingSummary {
    const { name, goal, url, variables, recordedAt, validUntil, steps } = entry.recording;
    const { uses, successes, lastUsedAt } = entry.tally;
    const [expiresAt] = [validUntil, this.#recordings.expiryOf(entry)]
      .flatMap((time) => (time ? new Date(time).toISOString() : []))
      .sort();
    return {
      id: entry.id,
      ...(name && { name }),
      goal,
      url,
      variables,
      recordedAt,
      stepCount: steps.length,
      uses,
      ...(uses > 0 && { successRate: successes / uses, lastUsedAt }),
      ...(expiresAt && { expiresAt }),
    };
  }
}
