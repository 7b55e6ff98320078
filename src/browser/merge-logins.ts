// Several sessions may share one file of logins. Each saves only what it changed, over what the others have saved.
import type { Cookie } from 'playwright-core';

/** Playwright's storage state, as far as it has to be understood. */
export interface Logins {
  cookies: Cookie[];
  origins: Array<{
    origin: string;
    localStorage: Array<{ name: string; value: string }>;
    indexedDB?: Array<{ name: string }>;
  }>;
}

/** The state as this session last read or saved it, as the session has it now, and as the file has it now. */
interface Versions<T> {
  base: T;
  ours: T;
  theirs: T;
}

/** Where both have changed one cookie or item, ours wins only if it `isFresher`. */
export function mergeLogins(states: Versions<Logins>, isFresher: boolean): Logins {
  const cookies = mergeItems(
    mapVersions(states, (state) => state.cookies),
    {
      keyOf: ({ name, domain, path, partitionKey }) => [name, domain, path, partitionKey],
      contentOf: ({ value }) => value,
    },
    isFresher,
  );
  const names = new Set([...states.theirs.origins, ...states.ours.origins].map(({ origin }) => origin));
  const origins = [...names].map((origin) => {
    const site = mapVersions(states, (state) => state.origins.find((each) => each.origin === origin));
    const localStorage = mergeItems(
      mapVersions(site, (each) => each?.localStorage ?? []),
      BY_NAME,
      isFresher,
    );
    const indexedDB = mergeItems(
      mapVersions(site, (each) => each?.indexedDB ?? []),
      BY_NAME,
      isFresher,
    );
    return { origin, localStorage, ...(indexedDB.length > 0 && { indexedDB }) };
  });
  return { cookies, origins: origins.filter(({ localStorage, indexedDB }) => localStorage.length || indexedDB) };
}

interface ItemKind<Item> {
  keyOf(item: Item): unknown;
  /** What makes it another login. A cookie whose life was only extended is the same one. */
  contentOf(item: Item): string;
}

const BY_NAME: ItemKind<{ name: string }> = { keyOf: ({ name }) => name, contentOf: (item) => JSON.stringify(item) };

function mergeItems<Item>(lists: Versions<Item[]>, kind: ItemKind<NoInfer<Item>>, isFresher: boolean): Item[] {
  const maps = mapVersions(lists, (list) => new Map(list.map((item) => [JSON.stringify(kind.keyOf(item)), item])));
  return [...new Set([...maps.theirs.keys(), ...maps.ours.keys()])].flatMap((key) => {
    const item = mapVersions(maps, (map) => map.get(key));
    const { base, ours, theirs } = mapVersions(item, (each) => each && kind.contentOf(each));
    if (ours === theirs) return (isFresher ? item.ours : item.theirs) ?? [];
    // That a site has dropped our old login says nothing against their new one.
    const isOurs = ours !== base && (theirs === base || (isFresher && ours !== undefined));
    return (isOurs ? item.ours : item.theirs) ?? [];
  });
}

function mapVersions<T, U>({ base, ours, theirs }: Versions<T>, change: (version: T) => U): Versions<U> {
  return { base: change(base), ours: change(ours), theirs: change(theirs) };
}
