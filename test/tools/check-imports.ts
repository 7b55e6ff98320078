// A folder of src imports only from rows below its own, and no file imports itself by any route, types included.
// It imports only packages that are declared, since the build would silently bundle any other. No two types share a name.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const ROWS = [
  ['cli'],
  ['integrations/playwright', 'integrations/mcp', 'integrations/server', 'integrations/queue'],
  ['eval'],
  ['agent'],
  ['planners', 'replay', 'extract', 'checkpoint'],
  ['executor', 'inference', 'report', 'export', 'telemetry'],
  ['perception', 'safety', 'sandbox', 'providers', 'files', 'http', 'testing'],
  ['browser', 'actions', 'store'],
  ['browser/in-page'],
  ['core'],
];

const folderOf = (file: string): string =>
  ROWS.flat().findLast((folder) => file.startsWith(path.join(folder, path.sep))) ?? '';
const rowOf = (file: string): number => ROWS.findIndex((row) => row.includes(folderOf(file)));

const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));
const imports = new Map(
  files.map((file) => {
    const specifiers = readFileSync(path.join('src', file), 'utf8').matchAll(/(?:from |import\()'(\.[^'?]+)/g);
    return [file, [...specifiers].map(([, specifier = '']) => path.join(path.dirname(file), specifier))];
  }),
);

const problems: string[] = [];
for (const [file, targets] of imports) {
  if (file !== 'index.ts' && rowOf(file) < 0) problems.push(`src/${file} is in a folder that has no row`);
  const upward = targets.filter((target) => folderOf(target) !== folderOf(file) && rowOf(target) <= rowOf(file));
  for (const target of upward) problems.push(`src/${file} imports src/${target}, which is not in a row below it`);
}

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const PACKAGE_IMPORT = /(?:^(?:import|export|\}).* from |import\()'(?!node:)((?:@[\w-]+\/)?\w[^'/]*)/gm;
for (const file of files)
  for (const [, name = ''] of readFileSync(path.join('src', file), 'utf8').matchAll(PACKAGE_IMPORT))
    if (!(name in dependencies || name in peerDependencies))
      problems.push(`src/${file} imports ${name}, which is neither a dependency nor a peer`);

const typeFiles = new Map<string, string>();
for (const file of files)
  for (const [, name = ''] of readFileSync(path.join('src', file), 'utf8').matchAll(
    /^export (?:interface|type|class) (\w+)/gm,
  )) {
    if (typeFiles.has(name)) problems.push(`src/${file} and src/${typeFiles.get(name)} both export a type ${name}`);
    typeFiles.set(name, file);
  }

const cleared = new Set<string>();
function visit(file: string, trail: string[]): void {
  if (trail.includes(file)) problems.push(`import cycle: ${[...trail.slice(trail.indexOf(file)), file].join(' → ')}`);
  else if (!cleared.has(file)) {
    for (const target of imports.get(file) ?? []) visit(target, [...trail, file]);
    cleared.add(file);
  }
}
for (const file of files) visit(file, []);

console.log(problems.join('\n') || `${files.length} files import only downward, with no cycle`);
process.exitCode = problems.length ? 1 : 0;
