// A script decides anew each time it runs, except where its author wrote what they had seen into its constants.
import type { AnyNode } from 'acorn';
import { isCommand, traitsOf } from '../actions/commands.ts';
import type { AnyAction } from '../core/action.ts';
import type { Performed } from '../core/performed.ts';
import { QUERIES } from '../executor/script/queries.ts';
import { parseScript, type SyntaxNode } from '../sandbox/script-syntax.ts';
import type { Wording } from './bindings.ts';
import { mayBeDate } from './dates.ts';
import { derivedIn, type Judgement, leavesOf } from './judgements.ts';
import { isTick } from './page-facts.ts';
import { normal, says } from './patterns.ts';
import type { Seen } from './seen.ts';

export interface ScriptReading {
  /** It can learn something from the page. */
  readsPage: boolean;
  constants: string[];
  /** The constants that could end up in its result whatever the page says. */
  returnable: string[];
}

export async function readScript({ command, code }: AnyAction & { code: string }): Promise<ScriptReading> {
  const { nodes, globals } = await parseScript(code);
  const reads = (name: string): boolean =>
    name in QUERIES || traitsOf({ command: name }).effect === 'read' || name === 'evaluate' || name === 'call_tool';
  const constants = nodes.filter(({ node }) => constantOf(node) !== undefined);
  const textsOf = (some: SyntaxNode[]): string[] => some.map(({ node }) => String(constantOf(node)));
  return {
    readsPage: command === 'evaluate' || [...globals].some(reads),
    constants: textsOf(constants),
    returnable: textsOf(constants.filter((constant) => !onlySteers(constant))),
  };
}

/** The code without its constants. Empty if it does not parse. */
export async function shapeOf(code: string): Promise<string> {
  const { nodes } = await parseScript(code);
  const nameOf = (node: AnyNode): string => {
    if (node.type === 'MemberExpression' && !node.computed) return nameOf(node.property);
    return node.type === 'Identifier' ? node.name : node.type;
  };
  return nodes.map(({ node }) => nameOf(node)).join(' ');
}

function constantOf(node: AnyNode): unknown {
  if (node.type === 'TemplateElement') return node.value.cooked || undefined;
  return node.type === 'Literal' && !node.regex ? (node.value ?? undefined) : undefined;
}

/** An index, one side of a comparison, one branch of a choice, or what a command or a query is given. */
function onlySteers({ node, ancestors }: SyntaxNode): boolean {
  const parent = ancestors.at(-1);
  const call = ancestors.findLast(({ type }) => type === 'CallExpression');
  const callee = call?.type === 'CallExpression' && call.callee.type === 'Identifier' ? call.callee.name : '';
  return (
    (parent?.type === 'MemberExpression' && parent.property === node) ||
    (parent?.type === 'BinaryExpression' && /^[=!<>]=*$/.test(parent.operator)) ||
    parent?.type === 'ConditionalExpression' ||
    callee in QUERIES ||
    traitsOf({ command: callee }).effect !== 'code'
  );
}

/** Whether some of what the script returned could have been returned on any page. */
export function isWrittenOut(data: unknown, { readsPage, returnable }: ScriptReading): boolean {
  const isConstant = (leaf: string): boolean =>
    returnable.some((constant) => says(constant, leaf) || normal(`-${constant}`) === normal(leaf));
  return !readsPage || leavesOf(data).some(isConstant);
}

/** The strict rule's reading of a script, from what it did with its constants. */
export function judgementOfScript(
  { result }: Performed,
  script: ScriptReading,
  seen: Seen,
  wording: Wording,
): Judgement {
  const calls = result.script?.actions ?? [];
  const isConstant = (text: string): boolean =>
    script.constants.some((constant) => says(text, constant) && !wording.says(constant) && constant.length > 1);
  const chosen = calls.flatMap(({ action: { target }, result: { element } }) => {
    const near = typeof target === 'object' && 'near' in target ? target.near : undefined;
    return [near ?? [], element && (isTick(element) || element.role === 'link') ? element.name : []].flat();
  });
  const entered = calls.flatMap(({ action }) => derivedIn(action, wording));
  const values = Object.values(seen.variables).map(String);
  const isFixed = (text: string): boolean => !values.includes(text) && (!script.readsPage || isConstant(text));
  const written = [...chosen, ...entered].filter((text) => !wording.says(text) && isFixed(text));
  const shown = [...seen.results, ...seen.facts.facts.map(({ text }) => text)];
  const copiesFigure = script.returnable.some(
    (constant) => /\d.+\d/.test(constant) && !wording.says(constant) && shown.some((text) => says(text, constant)),
  );
  const ticks = calls.some(
    ({ action }) =>
      isCommand(action, 'check') || (isCommand(action, 'select') && !values.includes(String(action.value))),
  );
  return {
    variables: written.length > 0 || (ticks && !script.readsPage),
    everything: written.length > 0 || copiesFigure,
    date: script.constants.some(
      (constant) =>
        constant.length > 3 &&
        !wording.says(constant) &&
        written.some((text) => says(text, constant)) &&
        mayBeDate(constant),
    ),
  };
}
