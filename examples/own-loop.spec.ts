// A loop of one's own over the parts, inside a Playwright test: npx playwright test examples/own-loop.spec.ts
import { expect, test } from '@playwright/test';
import { Executor, Inference, Perception, type Step } from 'tabwright';

const MODEL = process.env.TABWRIGHT_MODEL ?? 'anthropic/claude-sonnet-5-6';
const MAX_STEPS = 6;

test('a model signs up for the newsletter', async ({ page }) => {
  await page.setContent(`
    <form onsubmit="this.outerHTML = '<p role=status>Thank you</p>'; return false">
      <label>Email <input type="email" required></label> <button>Subscribe</button>
    </form>`);

  await using perception = new Perception(page);
  await using executor = new Executor(page);
  const inference = new Inference(MODEL);
  const goal = 'Subscribe as reader@example.test';

  const history: Step[] = [];
  for (let finished = false; !finished && history.length < MAX_STEPS; ) {
    const observation = await perception.observe();
    const decision = await inference.decide({ goal, observation, history });
    const step: Step = { observation, decision, results: [] };
    history.push(step);
    for (const action of decision.actions) {
      const result = await executor.execute(action);
      step.results.push(result);
      finished = action.command === 'finish';
      if (finished || !result.ok || result.navigated) break;
    }
  }

  await expect(page.getByRole('status')).toHaveText('Thank you');
});
