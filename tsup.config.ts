import { defineConfig } from 'tsup';
import { inlinePlugin } from './inline.config.ts';
import { licencesPlugin, writeLicences } from './licences.config.ts';

const FOLDERS = ['providers', 'testing', 'eval', 'mcp', 'server', 'queue', 'telemetry'];

function entryPoints(root: string, file: string): Record<string, string> {
  return { index: `${root}/${file}`, ...Object.fromEntries(FOLDERS.map((name) => [name, `${root}/${name}/${file}`])) };
}

export default defineConfig({
  entry: { ...entryPoints('src', 'index.ts'), cli: 'src/cli/index.ts' },
  format: 'esm',
  target: 'node20',
  clean: true,
  // Less to parse on import. Names are kept, for stack traces.
  minifyWhitespace: true,
  // Bundled CommonJS packages call require for Node's own modules, and an ES module has none.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';const require = (id) => __createRequire(import.meta.url)(id);",
  },
  // From what tsc has written: given the source, tsup would compile it again for each entry point.
  dts: {
    entry: entryPoints('.cache/types', 'index.d.ts'),
    compilerOptions: { ignoreDeprecations: '6.0', incremental: false, tsBuildInfoFile: undefined },
  },
  esbuildPlugins: [inlinePlugin, licencesPlugin],
  onSuccess: writeLicences,
});
