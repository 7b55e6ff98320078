// The refusals that need no person. They come first, so that nobody is asked to allow what would be refused anyway.
import type { Action } from '../core/action.ts';
import { TabwrightError } from '../core/errors.ts';
import type { NetworkGuard } from '../safety/network-guard.ts';
import { checkAddress, type Policy, uploadablePath } from '../safety/policy.ts';
import type { Vault } from '../safety/secrets.ts';
import type { Inspection } from './inspect.ts';

/** What one executor keeps its actions to. */
export interface Guards {
  policy: Policy;
  vault: Vault;
  network: NetworkGuard;
}

/** Fields whose text goes to the page, where a `{{name}}` that is left as it is can only be a mistake. */
const SENT_FIELDS: Record<string, string> = { navigate: 'url', dialog: 'text', press: 'key' };
/** Keys that neither copy nor alter a field's text. */
const HARMLESS_KEY = /^((shift\+)?tab|enter|return|esc(ape)?|(arrow)?(up|down|left|right))$/i;
/** Many pages mirror a field's text in its `value` attribute, where a selector could guess at it letter by letter. */
const PROBING_SELECTOR = /\[[^\]]*(value|\\)[^\]]*=/i;

/** What can be told from a built-in action as it was written. */
export function vetSecretUse(action: Action, vault: Vault): void {
  const [name] = vault.namedIn(String(action[SENT_FIELDS[action.command] ?? ''] ?? ''));
  if (name)
    throw new TabwrightError('policy', `{{${name}}} is a secret, and can only be entered with the type command.`);
  const selectors = [action.target, action.to].map((target) => Object(target).selector ?? '');
  if (vault.names.length && selectors.some((selector) => PROBING_SELECTOR.test(selector)))
    throw new TabwrightError('policy', 'A selector cannot test a value while secrets are in use; use an id or a name.');
}

/** What can be told from the page. `written` is a built-in action, before its variables were filled in. */
export async function vet(written: Action, { proposed, subject, frame }: Inspection, guards: Guards): Promise<void> {
  const { command } = written;
  if (subject.address) {
    checkAddress(new URL(subject.address));
    guards.network.checkOpening(subject.address);
  }
  if (command === 'upload')
    await Promise.all((proposed.action.files as string[]).map((file) => uploadablePath(file, guards.policy)));
  if (command === 'type' && frame)
    guards.vault.checkOrigin(guards.vault.namedIn(String(written.text)), await frame.call('documentOrigin'));
  const handlesText =
    /^(drag|select)$/.test(command) || (command === 'press' && !HARMLESS_KEY.test(String(written.key)));
  if (handlesText && subject.effects?.holdsSecret)
    throw new TabwrightError(
      'policy',
      'That field holds a secret, which cannot be copied or edited; use type to replace it.',
    );
}
