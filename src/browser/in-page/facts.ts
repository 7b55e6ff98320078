// What a walk learns of a subtree in ways that no mutation of that subtree would announce: styles, boxes, the state of
// fields, and the markup around it. Each such question is a `fact`, so that it can be asked again later.

/** A question that was put to the browser, and what it said. */
interface Finding {
  read(subject: unknown): unknown;
  subject: unknown;
  answer: unknown;
  /** The number of the last evidence that it was added to. */
  notedIn: number;
}

let lastEvidence = 0;

/** The findings that one subtree was read with. */
export class Evidence {
  readonly findings: Finding[] = [];
  readonly #styles: Array<{ style: CSSStyleDeclaration; name: string; value: string }> = [];
  readonly number = ++lastEvidence;
  #isWhole = true;

  constructor(readonly root: Element) {}

  add(finding: Finding): void {
    if (finding.notedIn !== this.number) this.findings.push(finding);
    finding.notedIn = this.number;
  }

  readStyle(style: CSSStyleDeclaration, name: string): string {
    const value = style.getPropertyValue(name);
    this.#styles.push({ style, name, value });
    return value;
  }

  /** Something was used that cannot be asked again. */
  spoil(): void {
    this.#isWhole = false;
  }

  holds(): boolean {
    return (
      this.#isWhole &&
      this.findings.every(({ read, subject, answer }) => isSame(read(subject), answer)) &&
      this.#styles.every(({ style, name, value }) => style.getPropertyValue(name) === value)
    );
  }
}

const memories: Array<Map<unknown, Finding>> = [];
let isRemembering = false;
/** The evidence of the subtree that is being read. */
export let gathering: Evidence | undefined;

/** Makes a function into a question that is answered once in a walk, and noted as evidence. */
export function fact<Subject, Answer>(read: (subject: Subject) => Answer): (subject: Subject) => Answer {
  const known = new Map<Subject, Finding>();
  memories.push(known);
  return (subject) => {
    if (!isRemembering) return read(subject);
    const evidence = gathering;
    let finding = known.get(subject);
    if (!finding) {
      // Whatever it asks in turn will be asked again with it.
      gathering = undefined;
      finding = { read, subject, answer: read(subject), notedIn: 0 };
      gathering = evidence;
      known.set(subject, finding);
    }
    evidence?.add(finding);
    return finding.answer as Answer;
  };
}

/** A fact that takes no single subject. */
export const checked = fact((read: () => unknown) => read()) as <Answer>(read: () => Answer) => Answer;

/** What is being read rests on how the walk took `other`, or with none, on the document as a whole. */
export function restsOn(other?: Element): void {
  if (!other || !gathering?.root.contains(other)) gathering?.spoil();
}

/** The page cannot change while `work` runs, so each question need be put to the browser only once. */
export function rememberingFacts<T>(work: () => T): T {
  isRemembering = true;
  try {
    return work();
  } finally {
    isRemembering = false;
    gathering = undefined;
    for (const known of memories) if (known.size) known.clear();
  }
}

export function gatherEvidence(root: Element, read: () => void): Evidence {
  const evidence = new Evidence(root);
  gathering = evidence;
  read();
  gathering = undefined;
  return evidence;
}

/** Nodes are the same by identity, and lists and records by what they hold. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((each, at) => isSame(each, b[at]));
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!isSame(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return value?.constructor === Object;
}
