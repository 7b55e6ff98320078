import type { Store } from '../../core/store.ts';
import { quote } from '../../core/text.ts';
import { HttpError } from '../../http/http-error.ts';
import { type Format, idsUnder, readEach, readRecord, type Unreadable } from '../../store/records.ts';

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
    const item = await this.#read(id);
    if (item) return item;
    throw new HttpError('not_found', `There is no ${this.format.name} ${quote(id)}. List them to see their ids.`);
  }

  put(item: Item): Promise<void> {
    return this.store.set(this.#prefix + item.id, item);
  }

  /** Oldest first. */
  async list(): Promise<{ items: Item[]; unreadable: Unreadable[] }> {
    const { items, unreadable } = await readEach(await this.#ids(), (id) => this.#read(id));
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

  #ids(): Promise<string[]> {
    return idsUnder(this.store, this.#prefix);
  }

  /** The key gives the id, since a person may have copied or renamed the file. */
  async #read(id: string): Promise<Item | undefined> {
    const item = await readRecord(this.store, this.#prefix + id, this.format);
    return item && { ...item, id };
  }
}
