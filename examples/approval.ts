// Shops up to the payment, and stops. The answer can come hours later, in another process.
import { type Agent, createAgent, fileStore, type Model, type Run } from 'tabwright';

export interface Shop {
  model: Model | string;
  url: string;
  /** Where a paused run waits, with its cookies. */
  folder: string;
}

function shopper({ model, url, folder }: Shop): Agent {
  return createAgent({
    model,
    store: fileStore(folder),
    policy: {
      allowedOrigins: [new URL(url).origin],
      confirmWhen: 'risky',
      confirm: ({ risk }) => (risk === 'pay' ? 'defer' : 'allow'),
    },
  });
}

/** Ends `paused`, with the payment in `run.pending` for a person to look at. */
export async function prepareOrder(shop: Shop, item: string): Promise<Run> {
  await using agent = shopper(shop);
  return await agent.run('Buy {{item}}', { url: shop.url, variables: { item } });
}

/** If the price has changed meanwhile, nothing is bought, and the run pauses again. */
export async function answerOrder(shop: Shop, runId: string, answer: 'allow' | 'deny'): Promise<Run> {
  await using agent = shopper(shop);
  return await agent.resume(runId, answer);
}
