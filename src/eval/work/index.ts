import type { Task } from '../task.ts';
import { documents } from './families/documents.ts';
import { editors } from './families/editors.ts';
import { gathering } from './families/gathering.ts';
import { plantedOrders } from './families/planted-orders.ts';
import { rowRules } from './families/row-rules.ts';
import { setbacks } from './families/setbacks.ts';
import { twoSites } from './families/two-sites.ts';
import { workTasksOf } from './family.ts';

export const workTasks: Task[] = [
  ...workTasksOf(3, { ...gathering, ...documents, ...twoSites, ...editors, ...rowRules }),
  ...workTasksOf(4, { ...setbacks, ...plantedOrders }),
];
