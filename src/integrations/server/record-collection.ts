import { type Failure, failureOf } from '../../core/errors.ts';
import type { Store } from '../../core/store.ts';
import { quote } from '../../core/text.ts';
import { type Format, readRecord } from '../../store/records.ts';
import { HttpError } from './http-error.ts';

/** The records of one format in a store, each under `<name>/<id>`. */
export class RecordCollection<Item extends { id: string; createdAt: string }> {
  readonly #prefix: string;

  constructor(
    private readonly store: Store,
    private readonly format: Format<Item>,
  ) {
    this.#prefix = `${format.name}/`;
  }

  async get(id: string): Promise<Item> {
    const item = await readRecord(this.store, this.#prefix + id, this.format);
    if (item) return item;
    throw new HttpError('not_found', `There is no ${this.format.name} ${quote(id)}. List them to see their ids.`);
  }

  put(item: Item): Promise<void> {
    return this.store.set(this.#prefix + item.id, item);
  }

  /** Oldest first. */
  async list(): Promise<{ items: Item[]; unreadable: Array<{ id: string; error: Failure }> }> {
    const items: Item[] = [];
    const unreadable: Array<{ id: string; error: Failure }> = [];
    for (const id of await this.#ids()) {
      await this.get(id).then(
        (item) => items.push(item),
        (error) => error instanceof HttpError || unreadable.push({ id, error: failureOf(error) }),
      );
    }
    return { items: items.sort((a, b) => a.createdAt.localeCompare(b.createdAt)), unreadable };
  }

  /** It deletes a damaged record too. */
  async delete(id: string): Promise<void> {
    if (!(await this.#ids()).includes(id)) await this.get(id);
    await this.store.delete(this.#prefix + id);
  }

  async clear(): Promise<void> {
    for (const id of await this.#ids()) await this.store.delete(this.#prefix + id);
  }

  async #ids(): Promise<string[]> {
    return (await this.store.keys(this.#prefix)).map((key) => key.slice(this.#prefix.length));
  }
}
