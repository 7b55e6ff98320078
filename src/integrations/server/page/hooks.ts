import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../core/errors.ts';
import type { Status } from '../schemas.ts';
import type { Api } from './api.ts';
import type { ServiceState } from './service-state.ts';

export interface ConnectedService extends ServiceState {
  api: Api;
  status: Status;
}

export const ServiceProvider = createContext<ConnectedService | undefined>(undefined);

export function useService(): ConnectedService {
  const service = useContext(ServiceProvider);
  if (!service) throw new Error('A screen is drawn only once the service has answered.');
  return service;
}

export interface Loaded<Value> {
  value?: Value;
  error?: string;
}

/** What a path holds. It is loaded again whenever `version` changes: by default, whenever anything may have. */
export function useLoaded<Value>(path: string | undefined, version?: unknown): Loaded<Value> {
  const { api, revision } = useService();
  const [loaded, setLoaded] = useState<Loaded<Value> & { path?: string }>({});
  useEffect(() => {
    if (path === undefined) return setLoaded({});
    let isWanted = true;
    api.get<Value>(path).then(
      (value) => isWanted && setLoaded({ path, value }),
      // What was loaded before stays, with any form that a person is filling in.
      (error) =>
        isWanted && setLoaded((before) => ({ ...(before.path === path && before), path, error: messageOf(error) })),
    );
    return () => {
      isWanted = false;
    };
  }, [api, path, version ?? revision]);
  return loaded.path === path ? loaded : {};
}

export interface Submitting {
  /** Does the work, unless earlier work is still going on. */
  attempt(work: () => unknown): Promise<void>;
  isBusy: boolean;
  /** What the last work threw. */
  error?: string;
}

export function useAttempt(): Submitting {
  const [state, setState] = useState<Omit<Submitting, 'attempt'>>({ isBusy: false });
  // The state changes only with the next drawing, too late for a second press.
  const isTaken = useRef(false);
  const attempt = async (work: () => unknown): Promise<void> => {
    if (isTaken.current) return;
    isTaken.current = true;
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: messageOf(error) });
    } finally {
      isTaken.current = false;
    }
  };
  return { ...state, attempt };
}

/** State that outlasts a reload. */
export function useKept<Value>(storage: Storage, name: string, initial: Value): [Value, (value: Value) => void] {
  const key = `tabwright-${name}`;
  const [value, setValue] = useState<Value>(() => JSON.parse(storage.getItem(key) ?? 'null') ?? initial);
  const keep = (next: Value): void => {
    if (next === initial) storage.removeItem(key);
    else storage.setItem(key, JSON.stringify(next));
    setValue(next);
  };
  return [value, keep];
}
