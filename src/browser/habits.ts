/** What has been seen this often with no action to explain it is a habit. */
export const HABITUAL = 2;
const MOST_HABITS = 500;

/** What a page sends of its own accord, such as polls and heartbeats. */
export class Habits {
  readonly #counts = new Map<string, number>();

  has(habit: string): boolean {
    return (this.#counts.get(habit) ?? 0) >= HABITUAL;
  }

  learn(habit: string, weight = 1): void {
    this.#counts.set(habit, (this.#counts.get(habit) ?? 0) + weight);
    if (this.#counts.size > MOST_HABITS) this.#counts.delete(this.#counts.keys().next().value ?? '');
  }
}
