import type { Model } from '../core/model.ts';
import { createModel } from './adapter.ts';
import { chatSender } from './chat-completions.ts';
import { bearer, checkCall, endpointAt, type ProviderOptions, requireKey } from './options.ts';
import { PORTABLE } from './schema/dialects.ts';

/** A model on Hugging Face's Inference Providers, as `'owner/name'` or `'owner/name:host'`. The key comes from `HF_TOKEN`. */
export function huggingface(id: string, options: ProviderOptions = {}): Model {
  checkCall('huggingface', id, options);
  const key = requireKey('huggingface', options.apiKey, ['HF_TOKEN', 'HUGGINGFACE_API_KEY']);
  const baseURL = options.baseURL ?? (process.env.HF_BASE_URL || 'https://router.huggingface.co');
  const url = endpointAt('huggingface', baseURL, (path) => `${path || '/v1'}/chat/completions`);
  const send = chatSender({ name: id, url, headers: bearer(key) }, { ...options, strict: true, omitsNull: true });
  return createModel({ id, provider: 'huggingface', dialect: PORTABLE, send }, options);
}
