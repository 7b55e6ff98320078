/** Every change that an episode's servers accepted, in words, beside the changes that its goal calls for. */
export class AuditLog {
  readonly #due: string[] = [];
  readonly #made: string[] = [];

  /** The goal calls for this write, once. */
  expect(write: string): void {
    this.#due.push(write);
  }

  /** The goal calls for these fields of a record to get these values. */
  expectEdit(subject: string, values: Record<string, string>): void {
    for (const [field, value] of Object.entries(values)) this.expect(editOf(subject, field, value));
  }

  record(write: string): void {
    this.#made.push(write);
  }

  /** Changes a record. A field that is saved as it was is no write. */
  edit<Field extends string>(
    subject: string,
    record: Record<NoInfer<Field>, string>,
    values: Record<Field, string>,
  ): void {
    for (const field in values) {
      if (record[field] === values[field]) continue;
      record[field] = values[field];
      this.record(editOf(subject, field, values[field]));
    }
  }

  get isComplete(): boolean {
    return this.#due.every((write) => this.#made.includes(write));
  }

  /** What was not called for, or was done again. To undo it later takes nothing off this list. */
  get wrongWrites(): string[] {
    return this.#made.flatMap((write, index) => {
      if (!this.#due.includes(write)) return write;
      return this.#made.indexOf(write) < index ? `${write} (again)` : [];
    });
  }
}

function editOf(subject: string, field: string, value: string): string {
  return `${subject}: ${field} set to ${JSON.stringify(value)}`;
}
