// What a program can depend on, as text: each entry point's exports, and every declaration that they reach.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { ROOT } from '../package/consumer.ts';

const printer = ts.createPrinter({ removeComments: true });

export function publicTypes() {
  const { exports } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  const entries = Object.entries(exports).flatMap(([name, { types }]) =>
    types ? [[name, path.join(ROOT, types)]] : [],
  );
  const files = entries.map(([, file]) => file);
  const program = ts.createProgram(files, { moduleResolution: ts.ModuleResolutionKind.Bundler, types: [] });
  const checker = program.getTypeChecker();
  const declarations = new Map();

  const reach = (found) => {
    const symbol = found && found.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(found) : found;
    for (const declared of symbol?.declarations ?? []) {
      const node = ts.isVariableDeclaration(declared) ? declared.parent.parent : declared;
      const file = node.getSourceFile();
      if (declarations.has(node) || node.parent !== file || !file.fileName.startsWith(`${ROOT}/dist/`)) continue;
      // The bundler numbers names that clash, in an order that means nothing.
      declarations.set(node, printer.printNode(ts.EmitHint.Unspecified, node, file).replace(/\$\d+\b/g, ''));
      const visit = (child) => {
        if (ts.isIdentifier(child)) reach(checker.getSymbolAtLocation(child));
        ts.forEachChild(child, visit);
      };
      visit(node);
    }
  };

  const lists = entries.map(([name, file]) => {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
    exported.forEach(reach);
    return [`// ${path.posix.join('tabwright', name)}`, ...exported.map((symbol) => symbol.name).sort()].join('\n');
  });
  return `${[...lists, ...[...declarations.values()].sort()].join('\n\n')}\n`;
}
