import { it } from 'vitest';
import { killAndResume, WAYS } from './ways-of-sending.ts';

it.each(Object.entries(WAYS))('sends at most once by %s, wherever the run is killed', (_, html) =>
  killAndResume(html, (points) => points),
);
