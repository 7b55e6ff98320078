// Prometheus's text format. prom-client would add 2.5 MB to every install, for summaries that are not used here.

type Labels = Record<string, string>;

interface Sample {
  metricName: string;
  labels: Labels;
  value: number;
}

export const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

const BUCKET_SECONDS = [0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

/** A metric and its samples. A prom-client registry takes it as one of its own, through `get` and `reset`. */
export class Metric {
  readonly #samples = new Map<string, Sample>();

  /** `base` is for a metric without labels, which has a value before anything is counted. */
  constructor(
    readonly type: 'counter' | 'gauge' | 'histogram',
    readonly name: string,
    readonly help: string,
    private readonly base?: () => number,
  ) {}

  inc(labels: Labels = {}, amount = 1): void {
    this.#add('', labels, amount);
  }

  observe(labels: Labels, seconds: number): void {
    for (const bound of BUCKET_SECONDS)
      this.#add('_bucket', { le: String(bound), ...labels }, seconds <= bound ? 1 : 0);
    this.#add('_bucket', { le: '+Inf', ...labels }, 1);
    this.#add('_sum', labels, seconds);
    this.#add('_count', labels, 1);
  }

  get(): { name: string; help: string; type: string; aggregator: 'sum'; values: Sample[] } {
    const { name, help, type, base } = this;
    const values = [...this.#samples.values()];
    if (base && !values.length) values.push({ metricName: name, labels: {}, value: base() });
    return { name, help, type, aggregator: 'sum', values };
  }

  reset(): void {
    this.#samples.clear();
  }

  text(): string {
    const { name, help, type, values } = this.get();
    const lines = values.map(({ metricName, labels, value }) => `${metricName}${formatLabels(labels)} ${value}`);
    return `${[`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...lines].join('\n')}\n`;
  }

  #add(suffix: string, labels: Labels, amount: number): void {
    const series = suffix + formatLabels(labels);
    const value = (this.#samples.get(series)?.value ?? 0) + amount;
    this.#samples.set(series, { metricName: this.name + suffix, labels, value });
  }
}

function formatLabels(labels: Labels): string {
  const quote = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${quote(String(value))}`);
  return pairs.length ? `{${pairs.join(',')}}` : '';
}
