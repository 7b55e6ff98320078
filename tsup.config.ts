import path from 'node:path';
import { defineConfig } from 'tsup';
import { inlinePlugin } from './inline.config.ts';

/** Each is published under its last name, as `tabwright/mcp`. */
const ENTRY_FOLDERS = [
  'providers',
  'testing',
  'eval',
  'telemetry',
  'integrations/playwright',
  'integrations/mcp',
  'integrations/server',
  'integrations/queue',
];

function entryPoints(root: string, file: string): Record<string, string> {
  const entries = ENTRY_FOLDERS.map((folder) => [path.basename(folder), `${root}/${folder}/${file}`]);
  return { index: `${root}/${file}`, ...Object.fromEntries(entries) };
}

export default defineConfig({
  entry: { ...entryPoints('src', 'index.ts'), cli: 'src/cli/index.ts' },
  format: 'esm',
  target: 'node20',
  clean: true,
  // Less to parse on import. Names are kept, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  // From what tsc has written: given the source, tsup would compile it again for each entry point.
  dts: {
    entry: entryPoints('.cache/types', 'index.d.ts'),
    compilerOptions: { ignoreDeprecations: '6.0', incremental: false, tsBuildInfoFile: undefined },
  },
  esbuildPlugins: [inlinePlugin],
});
