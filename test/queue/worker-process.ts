// A worker in a process of its own. It prints what becomes of each job.
import { startWorker } from '../../src/integrations/queue/index.ts';
import { buyer } from './model.ts';

const onJob = (event: object) => console.log(JSON.stringify(event));
await startWorker({ ...JSON.parse(process.argv[2] ?? ''), model: buyer(), onJob });
console.log('{}');
