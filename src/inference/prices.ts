// What a call costs: at the caller's price, or else by the bundled price list, which is never updated over the network.
import type { Model, ModelUsage, Price } from '../core/model.ts';

/** The dollars that a call with this usage costs. */
export type Tariff = (usage: ModelUsage) => number;

/** Nothing when the price is unknown. */
export async function tariffOf(model: Model, prices: Record<string, Price> = {}): Promise<Tariff | undefined> {
  const price = Object.hasOwn(prices, model.id) ? prices[model.id] : model.price;
  return price ? (usage) => costAt(price, usage) : listedTariff(model);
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

async function listedTariff({ id, provider }: Model): Promise<Tariff | undefined> {
  // The list would take `openai-compatible`, which may be anybody's server, for OpenAI.
  if (!id || /compatible/i.test(provider ?? '')) return undefined;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const tariff = ({ inputTokens, outputTokens, cachedInputTokens, cacheWriteTokens }: ModelUsage): number => {
    const usage = {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      cache_read_tokens: cachedInputTokens ?? 0,
      cache_write_tokens: cacheWriteTokens ?? 0,
    };
    return calcPrice(usage, id, { providerId: provider })?.total_price ?? 0;
  };
  // An entry with no price for tokens says nothing of what they cost.
  return tariff({ inputTokens: 1_000, outputTokens: 1_000 }) > 0 ? tariff : undefined;
}
