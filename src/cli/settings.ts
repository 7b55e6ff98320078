// A flag comes before a variable in the environment, and that before one in `.env`.
import { existsSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { ConfigError } from '../core/errors.ts';
import { closest } from '../core/text.ts';
import { readText } from './files.ts';
import { envNameOf, FLAG_GROUPS, flagOf } from './flags.ts';
import { type Settings, settingsSchema } from './settings-schema.ts';
import { warn } from './terminal.ts';

const KNOWN = ['TABWRIGHT_TOKEN', ...Object.values(FLAG_GROUPS).flatMap((flags) => Object.keys(flags).map(envNameOf))];

/** `shared` names the settings that this command also takes from the environment. */
export function readSettings(flags: Record<string, unknown>, shared: string[]): Settings {
  const fromFile = loadDotenv();
  warnOfSlips();
  const given = { ...flags };
  for (const setting of shared) {
    const value = process.env[envNameOf(flagOf(setting))];
    if (value) given[setting] ??= [value];
  }
  const { data, error } = settingsSchema.safeParse(given);
  if (data) return data;

  const sourceOf = (setting: string): string => {
    const variable = envNameOf(flagOf(setting));
    if (flags[setting] !== undefined) return flagOf(setting);
    return fromFile.includes(variable) ? `${variable} in .env` : variable;
  };
  throw new ConfigError(error.issues.map(({ path, message }) => `${sourceOf(String(path[0]))}: ${message}`).join('; '));
}

/** Adds to the environment, where the providers look for their keys. Returns the names that it added. */
function loadDotenv(): string[] {
  // Python users often have a folder of this name.
  if (!existsSync('.env') || statSync('.env').isDirectory()) return [];
  const added = Object.entries(parseEnv(readText('.env'))).filter(([name]) => process.env[name] === undefined);
  for (const [name, value] of added) process.env[name] = value;
  return added.map(([name]) => name);
}

/** A misspelt policy would otherwise be no policy, in silence. */
function warnOfSlips(): void {
  const unprefixed = (name: string): string => name.slice('TABWRIGHT_'.length);
  for (const name of Object.keys(process.env)) {
    if (!name.startsWith('TABWRIGHT_') || KNOWN.includes(name)) continue;
    const meant = closest(unprefixed(name), KNOWN.map(unprefixed));
    if (meant) warn(`${name} is not a setting. Did you mean TABWRIGHT_${meant}?`);
  }
}
