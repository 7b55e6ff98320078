import { defineConfig } from 'tsup';
import { inlinePlugin } from './inline.config.ts';
import { licencesPlugin, writeLicences } from './licences.config.ts';

const ENTRY_POINTS = ['providers', 'testing', 'eval', 'mcp', 'server', 'queue', 'telemetry', 'cli'];
const entry = {
  index: 'src/index.ts',
  ...Object.fromEntries(ENTRY_POINTS.map((name) => [name, `src/${name}/index.ts`])),
};

export default defineConfig({
  entry,
  format: 'esm',
  target: 'node20',
  clean: true,
  // Bundled CommonJS packages call require for Node's own modules, and an ES module has none.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';const require = (id) => __createRequire(import.meta.url)(id);",
  },
  dts: { compilerOptions: { ignoreDeprecations: '6.0', incremental: false, tsBuildInfoFile: undefined } },
  esbuildPlugins: [inlinePlugin, licencesPlugin],
  onSuccess: writeLicences,
});
