import type { CommandHandler } from '../invocation.ts';
import { askSession } from '../sessions/client.ts';

export const perform: CommandHandler = (invocation) => askSession({ close: true }, invocation);
