import { createHash } from 'node:crypto';
import type { Server } from 'node:http';
import { onTestFinished } from 'vitest';

const TEXT_FRAME = 0x81;

/** Lets a test server take WebSockets. It reads short text messages, and answers each with an empty one. */
export function acceptSockets(server: Server, onMessage: (text: string) => void) {
  server.on('upgrade', ({ headers }, socket) => {
    onTestFinished(() => void socket.destroy());
    const key = `${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash('sha1').update(key).digest('base64');
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    socket.on('error', () => socket.destroy());
    socket.on('data', (frame: Buffer) => {
      if (frame[0] !== TEXT_FRAME) return;
      const unmasked = frame.subarray(6).map((byte, index) => byte ^ frame.readUInt8(2 + (index % 4)));
      onMessage(Buffer.from(unmasked).toString());
      socket.write(Buffer.from([TEXT_FRAME, 0]));
    });
  });
}
