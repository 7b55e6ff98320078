import path from 'node:path';
import { build, type Plugin } from 'esbuild';

/**
 * `import source from './entry.ts?page'` gives that module, bundled, as an expression whose value is its exports;
 * `?module` gives an ES module for a browser, and `?worker` a CommonJS program. A string survives whatever a consuming
 * application's bundler does to functions.
 */
export const INLINE = /\?(page|module|worker)$/;

export async function inline(id: string): Promise<string> {
  const forPage = id.endsWith('?page');
  const { outputFiles } = await build({
    entryPoints: [id.replace(INLINE, '')],
    bundle: true,
    packages: 'external',
    minify: !process.env.TABWRIGHT_READABLE, // readable names, for profiling
    write: false,
    ...(forPage
      ? { format: 'iife', globalName: 'exported', target: 'chrome120' }
      : id.endsWith('?module')
        ? { format: 'esm', target: 'es2023' }
        : { platform: 'node', format: 'cjs' }),
  });
  const code = outputFiles[0]?.text ?? '';
  return `export default ${JSON.stringify(forPage ? `(()=>{${code}return exported})()` : code)}`;
}

export const inlinePlugin: Plugin = {
  name: 'inline',
  setup(bundler) {
    bundler.onResolve({ filter: INLINE }, (found) => ({
      path: path.relative('.', path.join(found.resolveDir, found.path)),
      namespace: 'inline',
    }));
    bundler.onLoad({ filter: /./, namespace: 'inline' }, async (found) => ({
      contents: await inline(path.resolve(found.path)),
    }));
  },
};
