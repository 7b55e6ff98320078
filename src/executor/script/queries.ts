// What a script can read. All of it comes from a snapshot, so it is redacted and holds only what is drawn.
import { z } from 'zod';
import { targetSchema } from '../../actions/commands.ts';
import type { Session } from '../../browser/session.ts';
import { TabwrightError } from '../../core/errors.ts';
import type { PageElement } from '../../core/observation.ts';
import { describeIssues } from '../../core/options.ts';
import { fold, hasPhrase } from '../../core/text.ts';
import { toPageElement } from '../../perception/element-identity.ts';
import { ElementIds } from '../../perception/element-ids.ts';
import { linesOf, withIds } from '../../perception/lines.ts';
import { findListEnd, findUnshown } from '../../perception/pager.ts';
import { nodesOf } from '../../perception/snapshot.ts';
import { TargetResolver } from '../locate.ts';
import { plainText, readTables } from './page-data.ts';

type Query = (session: Session, input: unknown) => Promise<unknown>;

const filterSchema = z.strictObject({ role: z.string(), name: z.string(), near: z.string() }).partial().default({});

const listSchema = z
  .strictObject({
    rows: z.array(z.unknown()).default([]),
    name: z.string().optional(),
    followed: z.boolean().optional(),
    vouched: z.boolean().optional(),
    tried: z.array(z.string()).optional(),
  })
  .prefault({});

function query<Schema extends z.ZodType>(
  schema: Schema,
  read: (input: z.output<Schema>, locator: TargetResolver, session: Session) => Promise<unknown>,
): Query {
  return async (session, input) => {
    const { success, data, error } = schema.safeParse(input);
    if (!success) throw new TabwrightError('invalid', `The query cannot be read: ${describeIssues(error)}.`);
    return read(data, new TargetResolver(session, await session.tab()), session);
  };
}

export const QUERIES: Record<string, Query> = {
  elements: query(filterSchema, controls),
  links: query(filterSchema, (filter, ...means) => controls({ ...filter, role: 'link' }, ...means)),

  text: query(z.union([targetSchema, z.strictObject({ target: targetSchema })]).optional(), async (given, locator) => {
    const target = typeof given === 'object' && 'target' in given ? given.target : given;
    const located = target ? await locator.locate(target) : undefined;
    const { root } = await locator.snapshot();
    if (!located) return plainText(root);
    const nodes = new Map(nodesOf(root).flatMap((node) => (node.frame === located.frame ? [[node.key, node]] : [])));
    const lineage = await located.frame.call('lineageOf', located.key);
    return plainText(lineage.map((key) => nodes.get(key)).find(Boolean) ?? root);
  }),

  tables: query(z.undefined('tables() takes no argument'), async (_, locator) =>
    readTables((await locator.snapshot()).root),
  ),

  pager: query(listSchema, async (list, locator, session) => {
    const snapshot = await locator.snapshot();
    const lines = linesOf(snapshot, { whole: true });
    const elements = lines.flatMap(({ nodes }) => nodes).map((node) => ElementIds.of(session).show(node));
    const page = { url: snapshot.url, title: snapshot.title, text: '', elements, lines: withIds(lines, elements) };
    const { next, doubt } = findListEnd(page, list);
    return {
      next: next && { id: next.id, name: next.name },
      doubt,
      unshown: findUnshown(page, list.rows),
      busy: snapshot.busy,
    };
  }),

  location: query(z.unknown(), async (_, __, session) => {
    const tab = await session.tab();
    return { url: session.redactor.clean(tab.page.url()), title: session.redactor.clean(await tab.title()) };
  }),
};

async function controls(
  { role, name, near }: z.output<typeof filterSchema>,
  locator: TargetResolver,
  session: Session,
): Promise<PageElement[]> {
  const mentions = (text: string | undefined, phrase: string): boolean => hasPhrase(fold(text ?? ''), fold(phrase));
  const isNear = ({ row, group }: PageElement, phrase: string): boolean =>
    mentions(row, phrase) || mentions(group, phrase);
  return nodesOf((await locator.snapshot()).root)
    .filter((node) => node.kind === 'control' && (!role || node.role === role) && (!name || mentions(node.name, name)))
    .filter((node) => !near || isNear(toPageElement(node, ''), near))
    .map((node) => ElementIds.of(session).show(node));
}
