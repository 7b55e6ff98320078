import type { AgentEvent } from '../../core/events.ts';
import type { Screenshot } from '../../core/observation.ts';
import type { Run } from '../../core/run.ts';
import type { Status } from './schemas.ts';

/** An agent's events, and the service's own. */
export type ServiceEvent =
  | AgentEvent
  | { type: 'status'; runId?: undefined; status: Status }
  | { type: 'screenshot'; runId: string; screenshot: Screenshot }
  | { type: 'resumed'; runId: string; run: Run }
  | { type: 'rejected'; runId: string; error: { kind: string; message: string } };

type Client = ReadableStreamDefaultController<Uint8Array>;

/** Proxies drop a connection that is silent. */
const HEARTBEAT_MS = 15_000;
const MOST_UNREAD_BYTES = 32_000_000;

/** Events as server-sent streams. One who joins late is first told what the runs in progress have done. */
export class EventFeed {
  readonly #clients = new Set<Client>();
  readonly #backlogs = new Map<string | undefined, Uint8Array[]>();
  readonly #heartbeat = setInterval(() => this.#send(Buffer.from(':\n\n')), HEARTBEAT_MS).unref();

  publish(event: ServiceEvent): void {
    const frame = frameOf(event);
    this.#backlogs.get(event.runId)?.push(frame);
    this.#send(frame);
  }

  /** Keeps a run's events until the returned function is called. */
  remember(runId: string): () => void {
    this.#backlogs.set(runId, []);
    return () => this.#backlogs.delete(runId);
  }

  open(status: Status): Response {
    let own: Client;
    const source: UnderlyingDefaultSource<Uint8Array> = {
      start: (client) => {
        own = client;
        this.#clients.add(client);
        client.enqueue(frameOf({ type: 'status', status }));
        for (const frame of [...this.#backlogs.values()].flat()) client.enqueue(frame);
      },
      cancel: () => void this.#clients.delete(own),
    };
    const stream = new ReadableStream(source, new ByteLengthQueuingStrategy({ highWaterMark: MOST_UNREAD_BYTES }));
    return new Response(stream, { headers: { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' } });
  }

  close(): void {
    clearInterval(this.#heartbeat);
    for (const client of this.#clients) this.#drop(client);
  }

  #send(frame: Uint8Array): void {
    for (const client of this.#clients) {
      // One that has stopped reading would hold on to every screenshot.
      if ((client.desiredSize ?? 0) > 0) client.enqueue(frame);
      else this.#drop(client);
    }
  }

  #drop(client: Client): void {
    this.#clients.delete(client);
    client.close();
  }
}

function frameOf(event: ServiceEvent): Uint8Array {
  return Buffer.from(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}
