// Reads a list that spans several pages into typed rows, and refuses to pass off a part as the whole.
import { createAgent, type Model } from 'tabwright';
import { z } from 'zod';

const Issue = z.object({ number: z.int(), title: z.string(), url: z.url() });

export async function openIssues(model: Model | string, url: string, maxPages = 20): Promise<z.infer<typeof Issue>[]> {
  await using agent = createAgent({ model, limits: { maxTokens: 200_000 } });
  const { data, complete, reason } = await agent.extract('every issue in the list', z.array(Issue), { url, maxPages });
  if (!complete) throw new Error(`Only ${data.length} issues were read: ${reason}`);
  return data;
}
