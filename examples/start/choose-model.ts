import { type AgentOptions, compactPrompt } from 'tabwright';
import { ADAPTER, BASE, runLocally, smolLM } from './small-model.ts';

const MODEL_BY_KEY = {
  ANTHROPIC_API_KEY: 'anthropic/claude-sonnet-5-6',
  OPENAI_API_KEY: 'openai/gpt-6.2-sol',
  GEMINI_API_KEY: 'gemini/gemini-flash-latest',
  GOOGLE_API_KEY: 'gemini/gemini-flash-latest',
};

/** The model that the environment names or has a key for, or else a small one that runs here. */
export async function chooseModel(): Promise<{ about: string; options: AgentOptions }> {
  const named = process.env.TABWRIGHT_MODEL?.trim();
  if (named) {
    const model = named.startsWith('local/') ? await runLocally(named.slice('local/'.length)) : named;
    return { about: named, options: { model } };
  }

  const [key, model] = Object.entries(MODEL_BY_KEY).find(([name]) => process.env[name]?.trim()) ?? [];
  if (model) return { about: `${model}, since ${key} is set`, options: { model } };

  console.error('Neither TABWRIGHT_MODEL nor an API key is set, so a small open model will run on this machine.');
  return {
    about: `${BASE}, fine-tuned on tasks like this one. It is too small for general browsing.`,
    options: { model: await runLocally(await smolLM(BASE, ADAPTER)), prompt: compactPrompt, vision: 'never' },
  };
}
