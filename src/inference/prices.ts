// What a call costs: at the caller's price, or else by the bundled price list, which is never updated over the network.
import type { Model, ModelUsage, Price } from '../core/model.ts';

/** The dollars that a call with this usage costs. */
export type Tariff = (usage: ModelUsage) => number;

/** Nothing when the price is unknown. */
export async function tariffOf(model: Model, prices: Record<string, Price> = {}): Promise<Tariff | undefined> {
  const price = Object.hasOwn(prices, model.id) ? prices[model.id] : model.price;
  if (price) return (usage) => costAt(price, usage);
  // The list would take `openai-compatible`, which may be anybody's server, for OpenAI.
  if (!model.id || /compatible/i.test(model.provider ?? '')) return undefined;
  return newerTariff(model.id) ?? listedTariff(model);
}

function costAt(
  price: Price,
  { inputTokens, outputTokens, cachedInputTokens = 0, cacheWriteTokens = 0 }: ModelUsage,
): number {
  const { inputPerMillion, cachedInputPerMillion = inputPerMillion, cacheWritePerMillion = inputPerMillion } = price;
  const millionths =
    (inputTokens - cachedInputTokens - cacheWriteTokens) * inputPerMillion +
    cachedInputTokens * cachedInputPerMillion +
    cacheWriteTokens * cacheWritePerMillion +
    outputTokens * price.outputPerMillion;
  return millionths / 1e6;
}

/** Models that the price list lacks, or has too cheap: dollars for input, output, a cache read and a cache write. */
const NEWER_PRICES = new Map<string, [number, number, number, number?]>([
  ['claude-sonnet-5-6', [2, 10, 0.1, 2.5]],
  ['claude-opus-5-6', [4, 20, 0.2, 5]],
  ['claude-fable-5-2', [8, 40, 0.2, 10]],
  ['gpt-5.6-sol', [5, 30, 0.5, 6.25]],
  ['gpt-6.1-terra', [1, 5, 0.05, 1.25]],
  ['gpt-6.2-sol', [2, 10, 0.1, 2.5]],
  ['gpt-6.2-astra', [8, 40, 0.4, 10]],
  ['gpt-6.3-astra', [8, 40, 0.4, 10]],
  ['gemini-4-carbon', [4, 20, 0.2]],
  ['gemini-4-neon', [3, 15, 0.15]],
  ['gemini-4-hydrogen', [1.5, 7.5, 0.075]],
]);

/** Such as `us.anthropic.claude-sonnet-5-6`. */
const BEDROCK_ID = /^(?:(?<region>[a-z-]+)\.)?(?:anthropic|openai)\.(?<name>.+?)(?:-v\d+(?::\d+)?)?$/;
/** What Bedrock charges, against the vendor's own price, for any but its global endpoint. */
const REGIONAL_MARKUP = 1.1;

function newerTariff(id: string): Tariff | undefined {
  const bedrock = BEDROCK_ID.exec(id)?.groups;
  // Vertex adds a version after an @, and Gemini's API may put a collection first.
  const listed = NEWER_PRICES.get(bedrock?.name ?? id.replace(/^models\/|@.*/g, ''));
  if (!listed) return undefined;
  const [inputPerMillion, outputPerMillion, cachedInputPerMillion, cacheWritePerMillion] = listed;
  const price = { inputPerMillion, outputPerMillion, cachedInputPerMillion, cacheWritePerMillion };
  const markup = bedrock && bedrock.region !== 'global' ? REGIONAL_MARKUP : 1;
  return (usage) => markup * costAt(price, usage);
}

async function listedTariff({ id, provider }: Model): Promise<Tariff | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  // Bedrock also speaks Anthropic's and OpenAI's own APIs, so only the id tells.
  const providerId = BEDROCK_ID.test(id) ? 'aws' : provider;
  const tariff = ({ inputTokens, outputTokens, cachedInputTokens, cacheWriteTokens }: ModelUsage): number => {
    const usage = {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      cache_read_tokens: cachedInputTokens ?? 0,
      cache_write_tokens: cacheWriteTokens ?? 0,
    };
    return calcPrice(usage, id, { providerId })?.total_price ?? 0;
  };
  // An entry with no price for tokens says nothing of what they cost.
  return tariff({ inputTokens: 1_000, outputTokens: 1_000 }) > 0 ? tariff : undefined;
}
