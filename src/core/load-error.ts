import { ConfigError, messageOf } from './errors.ts';

/** Why `packages` could not be imported. Only when one of them is not there does it say `need`, and to install them. */
export function loadError(cause: unknown, packages: string[], need: string): ConfigError {
  const [reason = ''] = messageOf(cause).split('\n');
  const missing = /Cannot find (?:package|module) ['"]([^'"]+)/.exec(reason)?.[1] ?? '';
  if (packages.includes(missing))
    return new ConfigError(`${need} Run "npm install ${packages.join(' ')}". (${reason})`, { cause });
  return new ConfigError(
    `${packages.join(' or ')} is there but could not be loaded: ${reason}. If the application is bundled, keep the ` +
      "package out of the bundle and deploy its whole folder, as Tabwright's docs/deployment.md shows.",
    { cause },
  );
}
