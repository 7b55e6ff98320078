import { existsSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { inlinePlugin } from './inline.config.ts';
import { licencesPlugin, writeLicences } from './licences.config.ts';

const ENTRY_POINTS = ['providers', 'testing', 'eval', 'mcp', 'server', 'queue', 'telemetry', 'cli'];
const entry = {
  index: 'src/index.ts',
  ...Object.fromEntries(
    ENTRY_POINTS.map((name) => [name, `src/${name}/index.ts`]).filter(([, file = '']) => existsSync(file)),
  ),
};

export default defineConfig({
  entry,
  format: 'esm',
  target: 'node20',
  clean: true,
  dts: { compilerOptions: { ignoreDeprecations: '6.0', incremental: false, tsBuildInfoFile: undefined } },
  esbuildPlugins: [inlinePlugin, licencesPlugin],
  onSuccess: writeLicences,
});
