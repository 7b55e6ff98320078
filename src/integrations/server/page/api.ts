import type { ServiceEvent } from '../event-feed.ts';

const RETRY_MS = 1_500;

class Unauthorized extends Error {}

/** The service's API, wherever it is mounted. */
export class Api {
  readonly #base = `${location.pathname.replace(/\/+$/, '')}/api/`;

  constructor(private readonly token: string) {}

  /** With a body it is a POST. */
  async send(path: string, body?: object): Promise<Response> {
    const response = await fetch(location.origin + this.#base + path, {
      headers: { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    }).catch(() => {
      throw new Error('The service cannot be reached.');
    });
    if (response.ok) return response;
    const reply = await response.json().catch(() => undefined);
    const message = reply?.error?.message ?? `The service answered ${response.status}.`;
    throw response.status === 401 ? new Unauthorized(message) : new Error(message);
  }

  async json<Reply>(path: string, body?: object): Promise<Reply> {
    return (await this.send(path, body)).json();
  }

  /** Follows the events, reconnecting as needed, until the token is refused. `EventSource` cannot send a token. */
  async follow(hear: (event: ServiceEvent) => void, onLost: () => void): Promise<void> {
    for (;;) {
      try {
        await read(await this.send('chat/events'), hear);
      } catch (error) {
        if (error instanceof Unauthorized) return;
      }
      onLost();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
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
