// Reads a script without running it.
import type { AnyNode, Identifier } from 'acorn';
import { fill, placeholdersIn } from '../core/placeholders.ts';

/** A node of a script's ESTree, with the nodes that enclose it, outermost first. */
export interface SyntaxNode<Node extends AnyNode = AnyNode> {
  node: Node;
  ancestors: AnyNode[];
}

/** What a script's code holds. */
export interface ScriptSyntax {
  /** Every node, inner ones first. The names of properties are not among them. */
  nodes: SyntaxNode[];
  /** Where the script reads a variable. */
  references: SyntaxNode<Identifier>[];
  /** The names that it reads and does not declare, such as those of the commands that it calls. */
  globals: Set<string>;
}

const FUNCTIONS = ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'];
const BLOCKS = ['BlockStatement', 'SwitchStatement', 'ForStatement', 'ForInStatement', 'ForOfStatement'];
const PATTERNS = ['ObjectPattern', 'ArrayPattern', 'AssignmentPattern', 'RestElement'];

/**
 * Parses the body of an async function, in which each `{{name}}` is read as a space. Code that does not parse holds
 * nothing; the sandbox says what is wrong with it.
 */
export async function parseScript(code: string): Promise<ScriptSyntax> {
  const [{ parse }, walk] = await Promise.all([import('acorn'), import('acorn-walk')]);
  const source = fill(code, Object.fromEntries(placeholdersIn(code).map((name) => [name, ' '])));
  const nodes: SyntaxNode[] = [];
  const references: SyntaxNode<Identifier>[] = [];
  const declared = new Map<AnyNode | undefined, Set<string>>();
  try {
    const program = parse(source, {
      ecmaVersion: 'latest',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
    });
    walk.fullAncestor(program, (node, _state, path) => nodes.push({ node, ancestors: path.slice(0, -1) }));
    walk.ancestor(program, {
      Identifier: (node, _state, path) => references.push({ node, ancestors: path.slice(0, -1) }),
      Pattern(node, _state, path) {
        if (node.type !== 'Identifier') return;
        const scope = scopeOf(node, path.slice(0, -1));
        declared.set(scope, (declared.get(scope) ?? new Set<string>()).add(node.name));
      },
    });
  } catch {
    return { nodes: [], references: [], globals: new Set() };
  }
  const free = references.filter(
    ({ node, ancestors }) => !ancestors.some((each) => declared.get(each)?.has(node.name)),
  );
  return { nodes, references, globals: new Set(free.map(({ node }) => node.name)) };
}

/** Whether `node` is a function of any form. */
export function isFunction(node: AnyNode): boolean {
  return FUNCTIONS.includes(node.type);
}

/** The node within which a name is declared. Nothing, if the name is only assigned to. */
function scopeOf(name: Identifier, ancestors: AnyNode[]): AnyNode | undefined {
  const [program] = ancestors;
  const [owner, ...outer] = ancestors.filter(({ type }) => !PATTERNS.includes(type)).reverse();
  const block = outer.find(({ type }) => BLOCKS.includes(type)) ?? program;
  switch (owner?.type) {
    case 'VariableDeclarator':
      return outer[0]?.type === 'VariableDeclaration' && outer[0].kind === 'var'
        ? (outer.find(isFunction) ?? program)
        : block;
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return owner.id === name ? block : owner;
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
    case 'ClassExpression':
    case 'CatchClause':
      return owner;
    default:
      return undefined;
  }
}
