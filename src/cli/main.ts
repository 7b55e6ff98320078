import { constants } from 'node:os';
import { Command, CommanderError, Option } from 'commander';
import { isKind, messageOf, TabwrightError } from '../core/errors.ts';
import { packageVersion } from '../integrations/mcp/version.ts';
import { COMMANDS } from './command-list.ts';
import { EXIT, isServiceFailure } from './exit-codes.ts';
import { FLAG_GROUPS, type Flags, withFlagNames } from './flags.ts';
import { printable, printStderr, warn } from './terminal.ts';

const EXAMPLES = `
Examples:
  tabwright run "Find the cheapest mouse" --url https://shop.example --model anthropic/claude-sonnet-5-6
  tabwright run "Add {{name}} as a contact" --url https://crm.example --each people.csv --out results.csv
  tabwright observe https://shop.example

Exit codes: 0 succeeded, 1 failed, 2 wrong usage or setting, 3 stopped, 4 paused, 5 a service broke down, 130 Ctrl+C.`;

const ABOUT_VARIABLES = `
Each flag below the first heading is also read from the environment and from .env: --max-steps is TABWRIGHT_MAX_STEPS.
A switch is turned off with --no-, as in --no-headed. A list is separated by commas.`;

/** Runs the command that `argv` names, and gives its exit code. It never rejects. */
export async function main(argv: string[]): Promise<number> {
  const { signal, interruption } = watchProcess();
  let code: number = EXIT.ok;
  const program = new Command('tabwright')
    .description('Let a language model operate a real browser.')
    .version(packageVersion())
    .addHelpText('after', EXAMPLES)
    .exitOverride();

  for (const [usage, { about, flags = {}, groups, hidden, load }] of Object.entries(COMMANDS)) {
    const command = program.command(usage, { hidden }).description(about).addHelpText('after', ABOUT_VARIABLES);
    if (command.registeredArguments.length)
      command.showHelpAfterError('Put text that has spaces in quotes. For more, add --help.');
    addFlags(command, 'Options', flags);
    const shared = groups.flatMap((heading) => addFlags(command, heading, FLAG_GROUPS[heading]));
    command.action(async () => {
      const settings = (await import('./settings.ts')).readSettings(command.opts(), shared);
      code = await (await load()).perform({ args: command.processedArgs.flat(), settings, signal });
    });
  }
  await program.parseAsync(argv, { from: 'user' }).catch((error) => {
    code = printError(error);
  });
  return code === EXIT.ok ? code : (interruption() ?? code);
}

/** Returns the names of the settings that were added. */
function addFlags(command: Command, heading: string, flags: Flags): string[] {
  return Object.entries(flags).map(([flag, about]) => {
    const option = new Option(flag, about).helpGroup(`${heading}:`);
    command.addOption(option);
    if (option.required) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    else command.addOption(new Option(`--no-${option.name()}`).hideHelp());
    return option.attributeName();
  });
}

/** The first signal asks the command to stop, and the second ends the process. `interruption` gives its exit code. */
function watchProcess(): { signal: AbortSignal; interruption(): number | undefined } {
  const stopping = new AbortController();
  let code: number | undefined;
  const stop = (name: keyof typeof constants.signals, reason: string): void => {
    code ??= 128 + (constants.signals[name] ?? 0);
    stopping.abort(new TabwrightError('aborted', reason));
  };
  let askedAt: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      // Under npx one Ctrl+C arrives twice: from the terminal, and passed on by npm.
      if (askedAt && Date.now() - askedAt > 500) process.exit(code);
      if (!askedAt && name === 'SIGINT') printStderr(['dim', 'Stopping. Press Ctrl+C again to quit at once.']);
      askedAt ??= Date.now();
      stop(name, name === 'SIGINT' ? 'Stopped by Ctrl+C.' : `Stopped by ${name}.`);
    });
  }
  // A reader that has seen enough, such as `head`, closes the pipe.
  process.stdout.on('error', () => stop('SIGPIPE', 'Stopped, because the output was closed.'));
  process.stderr.on('error', () => {});
  process.removeAllListeners('warning').on('warning', ({ message }) => warn(withFlagNames(message)));
  return { signal: stopping.signal, interruption: () => code };
}

function printError(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode ? EXIT.usage : EXIT.ok;
  if (isKind(error, 'aborted')) return EXIT.stopped;
  printStderr(['red', 'error: '], withFlagNames(messageOf(error)));
  if (error instanceof TabwrightError)
    return error.kind === 'config' ? EXIT.usage : isServiceFailure(error.kind) ? EXIT.broken : EXIT.failed;
  if (error instanceof Error) process.stderr.write(`${printable(error.stack ?? '')}\n`);
  return EXIT.broken;
}
