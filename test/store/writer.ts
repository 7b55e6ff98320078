// Writes one record over and over, for as long as it lives.
import { fileStore } from '../../src/store/file-store.ts';

const [dir = '', letter = ''] = process.argv.slice(2);
const store = fileStore(dir);
for (;;) await store.set('shared', { text: letter.repeat(300_000) });
