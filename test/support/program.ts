import { build } from 'esbuild';
import { inlinePlugin } from '../../inline.config.ts';

/** Builds a program that imports the library's source into one file that Node can run. */
export async function buildProgram(entry: string, outfile: string) {
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    plugins: [inlinePlugin],
  });
}
