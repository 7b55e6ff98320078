// The `type` command, on a page where secrets are in play.
import type { ArgsOf } from '../../actions/commands.ts';
import type { Variables } from '../../core/action.ts';
import { ignore } from '../../core/deadline.ts';
import { TabwrightError } from '../../core/errors.ts';
import { fillAll } from '../../core/placeholders.ts';
import { nameElement } from '../../perception/element-identity.ts';
import type { Vault } from '../../safety/secrets.ts';
import type { Handler } from '../operation.ts';
import { type } from './type.ts';

/** `written` is the text with all its placeholders, so that variables and secrets are filled in in one pass. */
export function typeWithSecrets(
  written: string,
  variables: Variables | undefined,
  vault: Vault,
): Handler<ArgsOf<'type'>> {
  const names = vault.namedIn(written);
  return {
    ...type,
    async run(args, operation) {
      const { frame, key, element } = operation.target;
      const field = await frame.call('fieldOf', key);
      if (!names.length) {
        const outcome = await type.run(args, operation);
        if (field && !operation.tab.dialog) await frame.call('unconceal', field.key).catch(ignore);
        return outcome;
      }

      const name = nameElement(element);
      if (!field || !/^(text|editor|picker)$/.test(field.kind))
        throw new TabwrightError('invalid', `${name} is not a text field, and a secret is typed into nothing else.`);
      const secrets = await vault.reveal(names, await frame.call('documentOrigin'));
      await frame.call('conceal', field.key, args.text);
      operation.input.sensitive = true;
      // Keys go wherever the focus is, and another frame can take it at any moment.
      operation.beforeText = async () => {
        if (await frame.call('concealFocused', args.text)) return;
        throw new TabwrightError('policy', `Another frame took the focus from ${name}, so the typing was stopped.`);
      };
      const outcome = await type.run({ ...args, text: fillAll(written, { ...variables, ...secrets }) }, operation);
      return { ...outcome, message: outcome.message.replace('the text', () => JSON.stringify(args.text)) };
    },
  };
}
