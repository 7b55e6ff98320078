import { randomUUID } from 'node:crypto';
import { Session } from '../../browser/session.ts';
import { checkSignal } from '../../core/deadline.ts';
import { messageOf } from '../../core/errors.ts';
import { checkOptions } from '../../core/options.ts';
import { executorOptions } from '../../executor/options.ts';
import { said } from '../../inference/messages.ts';
import { packageVersion } from '../../integrations/mcp/version.ts';
import { Perception } from '../../perception/perception.ts';
import { toModel } from '../../providers/resolve.ts';
import { EXIT } from '../exit-codes.ts';
import { withFlagNames } from '../flags.ts';
import type { CommandHandler, Invocation } from '../invocation.ts';
import { browserOf, executorOptionsOf, NO_MODEL } from '../library-options.ts';
import { storeOf } from '../saved-runs.ts';
import { printJson, printTable } from '../terminal.ts';

/** Says what it found, or throws what is wrong and how to mend it. */
type Check = (invocation: Invocation) => Promise<string>;

const CHECKS: Record<string, Check> = {
  node: async () => atLeast(process.versions.node, '20.19.0', 'Install a newer Node.js.'),
  'playwright-core': async () => peer('playwright-core', '1.60.0'),
  zod: async () => peer('zod', '4.2.0'),

  async browser({ settings, signal }) {
    const session = new Session(browserOf(settings));
    try {
      await new Perception(session).observe({ signal });
      return `version ${session.page.context().browser()?.version() ?? 'unknown'} opens and reads a page`;
    } finally {
      await session.close();
    }
  },

  async model({ settings: { model, fastModel, visionModel, codeModel, ask }, signal }) {
    if (!model) throw new Error(NO_MODEL);
    const names = [model, fastModel, visionModel, codeModel].filter((name) => name !== undefined);
    const request = { system: 'Answer in one word.', messages: [said('user', 'Say OK.')], signal };
    for (const each of names.map(toModel)) if (ask) await each.generate(request);
    return `${names.join(', ')}: ${ask ? 'answered' : 'set up, but not called; add --ask to try it'}`;
  },

  async store({ settings }) {
    const store = storeOf(settings);
    const key = `doctor/${randomUUID()}`;
    await store?.set(key, true);
    await store?.delete(key);
    return store ? 'can be written to' : 'none';
  },

  async policy({ settings }) {
    checkOptions('The policy is not valid', executorOptions, executorOptionsOf(settings));
    const { allowedOrigins = ['any origin'], secret = [] } = settings;
    return `pages may reach ${allowedOrigins.join(', ')}; secrets: ${secret.map(({ name }) => name).join(', ') || 'none'}`;
  },
};

export const perform: CommandHandler = async (invocation) => {
  const checks: Array<{ name: string; ok: boolean; message: string }> = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    const outcome = await check(invocation).then(
      (message) => ({ ok: true, message }),
      (error) => ({ ok: false, message: withFlagNames(messageOf(error)) }),
    );
    checkSignal(invocation.signal);
    checks.push({ name, ...outcome });
  }
  const ok = checks.every((check) => check.ok);
  if (invocation.settings.json) printJson({ ok, version: packageVersion(), checks });
  else printTable(checks.map((check) => [check.ok ? '✓' : '✗', check.name, check.message]));
  return ok ? EXIT.ok : EXIT.failed;
};

function peer(name: string, oldest: string): string {
  const fix = `Run "npm install ${name}@latest".`;
  let version: string;
  try {
    version = packageVersion(name);
  } catch (cause) {
    throw new Error(`It is not installed. ${fix}`, { cause });
  }
  return atLeast(version, oldest, fix);
}

function atLeast(version: string, oldest: string, fix: string): string {
  if (version.localeCompare(oldest, 'en', { numeric: true }) >= 0) return version;
  throw new Error(`${version} is older than ${oldest}. ${fix}`);
}
