import { rmSync } from 'node:fs';
import { install, pack } from '../package/consumer.ts';

export default async function setup(vitest) {
  const { project } = vitest.getProvidedContext();
  await install(project, await pack(project), '@playwright/test');
  return () => rmSync(project, { recursive: true });
}
