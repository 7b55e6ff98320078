import { rmSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { scratch } from '../package/consumer.ts';

/** An empty folder, for the length of the current test. */
export function newFolder() {
  const folder = scratch();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
