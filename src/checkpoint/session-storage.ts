import type { Items } from '../browser/in-page/state.ts';
import type { Tab } from '../browser/tab.ts';
import { ignore } from '../core/deadline.ts';

interface StorageChange {
  storageId: { securityOrigin?: string; isLocalStorage: boolean };
  key?: string;
  newValue?: string;
}

/** A tab's session storage, by origin. It cannot be read once a site has been left, so its changes are followed. */
export class SessionStorage {
  readonly #origins = new Map<string, Map<string, string | null>>();

  constructor(tab: Tab) {
    this.#listen(tab).catch(ignore);
  }

  set(origin: string, items: Items): void {
    this.#origins.set(origin, new Map(items));
  }

  /** That of these origins alone, since frames of any origin are heard. */
  of(origins: string[]): Record<string, Items> {
    const known = [...this.#origins].filter(([origin]) => origins.includes(origin));
    return Object.fromEntries(known.map(([origin, items]) => [origin, [...items]]));
  }

  async #listen(tab: Tab): Promise<void> {
    const cdp = await tab.cdp();
    cdp.on('DOMStorage.domStorageItemAdded', this.#apply);
    cdp.on('DOMStorage.domStorageItemUpdated', this.#apply);
    cdp.on('DOMStorage.domStorageItemRemoved', this.#apply);
    cdp.on('DOMStorage.domStorageItemsCleared', this.#apply);
    await cdp.send('DOMStorage.enable');
  }

  readonly #apply = ({ storageId: { securityOrigin = '', isLocalStorage }, key, newValue }: StorageChange): void => {
    if (isLocalStorage) return;
    const items = this.#origins.get(securityOrigin) ?? new Map<string, string | null>();
    this.#origins.set(securityOrigin, items);
    if (key === undefined) items.clear();
    else if (newValue === undefined) items.delete(key);
    else items.set(key, newValue);
  };
}
