// Fills in a form for each row of a CSV file. The model does the first row, and the others are replayed for free.
// After a crash, call it again: a row that was sent is not sent twice.
import { parse } from 'csv-parse/sync';
import { type AgentOptions, createAgent, fileStore, type Run } from 'tabwright';
import { z } from 'zod';

const Rows = z.array(z.object({ reference: z.string(), title: z.string(), details: z.string() }));

export interface Batch {
  /** The address of the form. */
  url: string;
  csv: string;
  /** Where the recording and the progress are kept. */
  folder: string;
}

export async function* fileIssues(options: AgentOptions, { url, csv, folder }: Batch): AsyncGenerator<Run> {
  await using agent = createAgent({ ...options, store: fileStore(folder), replay: 'read-write' });
  for (const { reference, ...variables } of Rows.parse(parse(csv, { columns: true, bom: true }))) {
    // The goal is the recording's key, so the values go in variables. A run whose id is known is not started again.
    yield await agent.run('File an issue titled {{title}} that says {{details}}', { url, variables, id: reference });
  }
}
