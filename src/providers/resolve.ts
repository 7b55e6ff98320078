import { ConfigError } from '../core/errors.ts';
import type { Model } from '../core/model.ts';
import { hasMethod } from '../core/options.ts';
import { anthropic } from './anthropic.ts';

/** A model, or `'provider/model-id'`. */
export type ModelSpec = Model | string;

export function toModel(spec: ModelSpec): Model {
  if (typeof spec === 'string' && spec.startsWith('anthropic/')) return anthropic(spec.slice('anthropic/'.length));
  if (hasMethod(spec, 'generate')) return spec as Model;
  throw new ConfigError(
    "A model is 'provider/model-id', or an object with a generate method such as those in tabwright/providers.",
  );
}
