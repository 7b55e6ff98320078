// Runs for each test file, also where files share a process and so load their other modules once.
import { afterAll } from 'vitest';
import { resetSharedBrowser } from './launch.ts';

afterAll(resetSharedBrowser);
