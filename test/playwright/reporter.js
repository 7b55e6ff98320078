// Playwright's JSON reporter leaves out the steps of its own calls, which the tests have to see the absence of.
import { writeFileSync } from 'node:fs';

const stepOf = ({ title, location, error, steps }) => ({
  title,
  line: location?.line,
  failed: Boolean(error),
  steps: steps.map(stepOf),
});

export default class Reporter {
  outcomes = {};
  errors = [];

  onError({ message }) {
    this.errors.push(message);
  }

  onTestEnd({ title }, { status, errors, annotations, attachments, steps }) {
    this.outcomes[title] = {
      status,
      error: errors.map(({ message }) => message).join('\n'),
      annotations: annotations.map(({ description }) => description),
      attachments: attachments.map(({ name, body }) => ({ name, text: body?.toString() })),
      steps: steps.map(stepOf),
    };
  }

  onEnd() {
    writeFileSync(process.env.OUTCOMES, JSON.stringify({ outcomes: this.outcomes, errors: this.errors }));
  }
}
