#!/usr/bin/env node
import { main } from './main.ts';

main(process.argv.slice(2)).then(async (code) => {
  // A pipe is written to in the background, and would lose its end.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit(code);
});
