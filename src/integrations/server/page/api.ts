import type { ServiceEvent } from '../event-feed.ts';

const RETRY_MS = 1_500;

class Unauthorized extends Error {}

/** The service's API. Paths are relative to `api/` beside the page. */
export class Api {
  constructor(private readonly token: string) {}

  async get<Reply>(path: string): Promise<Reply> {
    return (await this.#send(path)).json();
  }

  async post<Reply>(path: string, body: object = {}): Promise<Reply> {
    return (await this.#send(path, { method: 'POST', body: JSON.stringify(body) })).json();
  }

  async delete(path: string): Promise<void> {
    await this.#send(path, { method: 'DELETE' });
  }

  /** A link could not send the token. */
  async save(path: string, filename: string): Promise<void> {
    saveFile(await (await this.#send(path)).blob(), filename);
  }

  /** Follows the events, reconnecting as needed, until the token is refused. `EventSource` cannot send a token. */
  async follow(hear: (event: ServiceEvent) => void, onLost: () => void): Promise<void> {
    for (;;) {
      try {
        await read(await this.#send('chat/events'), hear);
      } catch (error) {
        if (error instanceof Unauthorized) return;
      }
      onLost();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  async #send(path: string, init?: RequestInit): Promise<Response> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
      throw new Error('The service cannot be reached.');
    });
    if (response.ok) return response;
    if (response.status === 401) throw new Unauthorized('The token is no longer accepted. Reload the page.');
    const reply = await response.json().catch(() => undefined);
    throw new Error(reply?.error?.message ?? `The service answered ${response.status}.`);
  }
}

/** A path or a link whose values each stay one segment. */
export function path(parts: TemplateStringsArray, ...values: Array<string | number>): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function saveFile(content: Blob, filename: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function read({ body }: Response, hear: (event: ServiceEvent) => void): Promise<void> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data: ')) hear(JSON.parse(line.slice('data: '.length)));
  }
}
