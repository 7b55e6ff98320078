// Signs in to a supplier, downloads its PDF invoices, enters each total in the books, and returns them typed.
// After a crash, call it again with the same month: the run goes on where it was, and nothing is entered twice.
import path from 'node:path';
import { createAgent, type Download, fileStore, type Model } from 'tabwright';
import { z } from 'zod';

const Invoices = z.array(z.object({ number: z.string(), total: z.number() }));

export interface Bookkeeping {
  /** The supplier's list of invoices, which needs a login. */
  supplierUrl: string;
  /** The form that takes an invoice's number and total. */
  booksUrl: string;
  user: string;
  password: string;
  /** Such as `2030-01`. */
  month: string;
  /** Where the PDFs and the progress are kept. */
  folder: string;
}

export async function bookInvoices(
  model: Model | string,
  { supplierUrl, booksUrl, user, password, month, folder }: Bookkeeping,
): Promise<{ invoices: z.infer<typeof Invoices>; files: Download[] }> {
  const [supplier, books] = [new URL(supplierUrl).origin, new URL(booksUrl).origin];
  await using agent = createAgent({
    model,
    store: fileStore(path.join(folder, 'progress')),
    policy: { allowedOrigins: [supplier, books], downloadDir: path.join(folder, month) },
    secrets: { password: { value: password, origins: [supplier] } },
    limits: { maxSteps: 100 },
  });
  const run = await agent.run(
    'Sign in as {{user}} with {{password}}. Download every invoice of {{month}}, and note its number and total. ' +
      'Then enter each of them at {{books}}, and return them all.',
    { id: `invoices-${month}`, url: supplierUrl, variables: { user, month, books: booksUrl }, output: Invoices },
  );
  if (run.status !== 'succeeded') throw new Error(`The invoices were not all entered: ${run.message}`);
  return { invoices: run.output, files: run.downloads };
}
