import type { Task } from '../task.ts';
import { tasksOf } from './app.ts';
import { forms } from './forms.ts';
import { impossibleTasks } from './impossible.ts';
import { lookups } from './lookups.ts';
import { purchases } from './purchases.ts';
import { recoveryTasks } from './recovery.ts';
import { singleActions } from './single-actions.ts';
import { widgets } from './widgets.ts';

export const builtinTasks: Task[] = [
  ...tasksOf(1, singleActions),
  ...tasksOf(2, { ...forms, ...widgets }),
  ...tasksOf(3, { ...purchases, ...lookups }),
  ...tasksOf(4, { ...recoveryTasks, ...impossibleTasks }),
];
