// Writes the Playwright calls for one action.

import path from 'node:path';
import { type BuiltInAction, type CommandName, isBuiltIn } from '../actions/commands.ts';
import type { Point, Target } from '../core/action.ts';
import type { PageElement } from '../core/observation.ts';
import { isElementId, type Performed } from '../core/performed.ts';
import { fill, fillUrl, placeholdersIn } from '../core/placeholders.ts';
import { fold, squash } from '../core/text.ts';
import { comment, literal, object } from './code.ts';
import { locatorOf, type Place, scopeOf } from './locators.ts';

/** Thrown for an action that Playwright has no way to say. Its message is the reason. */
export class NotExportableError extends Error {}

type Writers = { [Name in CommandName]?: (statement: Statement<Name>) => string[] };

const FIELD = /^(textbox|searchbox|combobox|spinbutton|slider)$/;
const SCREEN_PIXELS = 600;

/** One action, with the means to write its parts. */
class Statement<Name extends CommandName = CommandName> {
  constructor(
    readonly action: BuiltInAction<Name>,
    readonly performed: Performed,
    readonly place: Place,
  ) {}

  get element(): PageElement | undefined {
    const { result, before } = this.performed;
    return result.element ?? before.elements.find(({ id }) => id === this.action.target);
  }

  get target(): string {
    return this.locate(this.action.target, this.element);
  }

  /** Set when it matters where on the element the action was aimed. */
  get point(): Point | undefined {
    const { target } = this.action;
    const isWhole = this.element?.id && this.element.name && !/^(canvas|slider|video|frame)$/.test(this.element.role);
    return typeof target === 'object' && 'x' in target && !isWhole ? target : undefined;
  }

  locate(given: Target | undefined, element: PageElement | undefined): string {
    const { place } = this;
    if (typeof given === 'object' && 'selector' in given && (!element?.id || !element.name))
      return `${scopeOf(place, element?.frames)}.locator(${this.value(given.selector)})`;
    const locator = element && locatorOf(element, place);
    if (locator) return locator;
    const name = typeof given === 'object' ? 'name' in given && given.name : !isElementId(given) && given;
    if (name) return `${place.tab}.getByText(${this.value(name)}).first()`;
    throw new NotExportableError('its element has no role, name or text to find it by');
  }

  value(field: unknown): string {
    const { script } = this.performed;
    return this.place.file.value(String(field), (name) => !script || placeholdersIn(script).includes(name));
  }
}

const WRITERS: Writers = {
  navigate(statement) {
    const { action, performed, place } = statement;
    // The executor has worked out a relative address, or one without its scheme.
    const opened = performed.result.details?.requestedUrl;
    const isWhole = /^(https?:|about:|\{\{)/.test(action.url);
    const written = performed.script ? action.url : fillUrl(action.url, place.file.variables);
    const url = place.file.text(isWhole || !opened ? written : opened);
    // Playwright takes an address that starts a download for a failure.
    return [`await ${place.tab}.goto(${url})${performed.result.downloads ? '.catch(() => {})' : ''};`];
  },
  back: ({ place }) => [`await ${place.tab}.goBack();`],

  click(statement) {
    const { action, point, place } = statement;
    const button = action.button && action.button !== 'left' ? literal(action.button) : undefined;
    const options = object({ button, clickCount: action.count === 3 ? 3 : undefined });
    const method = action.count === 2 ? 'dblclick' : 'click';
    if (!point) return [`await ${statement.target}.${method}(${options});`];
    return [`await ${place.tab}.mouse.${method}(${[coordinates(point), options].filter(Boolean).join(', ')});`];
  },
  hover: (statement) => [
    statement.point
      ? `await ${statement.place.tab}.mouse.move(${coordinates(statement.point)});`
      : `await ${statement.target}.hover();`,
  ],
  check: ({ action, target }) => [`await ${target}.${action.checked === false ? 'uncheck' : 'check'}();`],

  type: (statement) => [
    ...entering(statement),
    ...(statement.action.submit ? [`await ${statement.place.tab}.keyboard.press('Enter');`] : []),
  ],
  press(statement) {
    const { action, performed, place } = statement;
    const key = literal(performed.result.details?.key ?? action.key);
    return [`await ${action.target ? statement.target : `${place.tab}.keyboard`}.press(${key});`];
  },
  select(statement) {
    const { action, target, element, place } = statement;
    const values = [action.value].flat().map((value) => {
      const wanted = fold(fill(value, place.file.variables));
      const label = element?.options?.find((option) => fold(option) === wanted);
      return label === undefined ? statement.value(value) : place.file.text(label);
    });
    if (element?.options)
      return [`await ${target}.selectOption(${values.length > 1 ? `[${values.join(', ')}]` : values});`];
    const scope = scopeOf(place, element?.frames);
    const isOpen = element?.role === 'listbox' || element?.states?.includes('expanded');
    return values.flatMap((value) => [
      ...(isOpen ? [] : [`await ${target}.click();`]),
      `await ${scope}.getByText(${value}, { exact: true }).filter({ visible: true }).last().click();`,
    ]);
  },

  drag(statement) {
    const { action, performed, point, place } = statement;
    const { to } = action;
    if (!point && !(typeof to === 'object' && 'x' in to))
      return [`await ${statement.target}.dragTo(${statement.locate(to, performed.result.to)}, { steps: 10 });`];
    const mouse = `${place.tab}.mouse`;
    return [
      point ? `await ${mouse}.move(${coordinates(point)});` : `await ${statement.target}.hover();`,
      `await ${mouse}.down();`,
      typeof to === 'object' && 'x' in to
        ? `await ${mouse}.move(${coordinates(to)}, { steps: 10 });`
        : `await ${statement.locate(to, performed.result.to)}.hover();`,
      `await ${mouse}.up();`,
    ];
  },
  upload(statement) {
    const { action, performed, place, target } = statement;
    if (performed.result.details?.dropped) throw new NotExportableError('it dropped files on the page');
    const files = action.files.map((file) =>
      path.isAbsolute(fill(file, place.file.variables))
        ? statement.value(file)
        : place.file.call('uploadPath', statement.value(file)),
    );
    const chooser = place.file.declare('chooser', `${place.tab}.waitForEvent('filechooser')`);
    return [`await ${target}.click();`, `await (await ${chooser}).setFiles([${files.join(', ')}]);`];
  },

  scroll(statement) {
    const { action, performed, place, element } = statement;
    const { scrolled = SCREEN_PIXELS } = performed.result.details ?? {};
    if (scrolled === 'into-view') return [`await ${statement.target}.scrollIntoViewIfNeeded();`];
    const ways: Record<string, number[]> = { up: [0, -scrolled], left: [-scrolled, 0], right: [scrolled, 0] };
    const wheel = `await ${place.tab}.mouse.wheel(${(ways[String(action.direction)] ?? [0, scrolled]).join(', ')});`;
    const aim = action.target ? `await ${statement.target}.hover();` : `await ${place.tab}.locator('body').hover();`;
    if (!action.text) return [aim, wheel];
    const text = `${scopeOf(place, element?.frames)}.getByText(${statement.value(action.text)}).first()`;
    return [
      aim,
      'await expect(async () => {',
      `  if (!(await ${text}.count())) ${wheel}`,
      `  await ${text}.scrollIntoViewIfNeeded({ timeout: 250 });`,
      '}).toPass({ intervals: [0] });',
    ];
  },
  wait(statement) {
    const { action, place } = statement;
    const wanted = [
      ...(action.text
        ? [`${place.tab}.getByText(${statement.value(action.text)}).filter({ visible: true }).first()`]
        : []),
      ...(action.target ? [statement.target] : []),
    ];
    if (!wanted.length) return [`await ${place.tab}.waitForTimeout(${Number(action.ms ?? 1_000)});`];
    return wanted.map(
      (locator) => `await expect(${locator}).toBeVisible({ timeout: ${Number(action.ms ?? 10_000)} });`,
    );
  },

  evaluate: (statement) => [`await ${statement.place.tab}.evaluate(${statement.value(statement.action.code)});`],
  find: onlyLooks,
  read: onlyLooks,
  screenshot: onlyLooks,
  script: onlyLooks,
  save_as() {
    throw new NotExportableError('it saved a file of its own');
  },
  ask_user() {
    throw new NotExportableError('it asked a person');
  },
};

function entering(statement: Statement<'type'>): string[] {
  const { action, target, element, performed, place } = statement;
  const text = statement.value(action.text);
  const keyboard = `${place.tab}.keyboard`;
  if (!FIELD.test(element?.role ?? ''))
    return [
      `await ${target}.click();`,
      `await ${keyboard}.press('ControlOrMeta+a');`,
      `await ${keyboard}.type(${text});`,
    ];
  // A mask, a code box and a list of suggestions go by the keys, which `fill` does not send.
  const isReadable = performed.after && !action.submit && !element?.states?.includes('password');
  const held = isReadable ? (performed.after?.elements.find(({ id }) => id === element?.id)?.value ?? '') : undefined;
  const wasReshaped = held !== undefined && squash(held) !== squash(fill(action.text, place.file.variables));
  const isPicker = /^(\d{4}-W?\d\d|\d\d:\d\d|#[\da-f]{6}$)/i.test(held ?? '') || element?.role === 'slider';
  return (wasReshaped && !isPicker) || element?.role === 'combobox'
    ? [`await ${target}.clear();`, `await ${target}.pressSequentially(${text});`]
    : [`await ${target}.fill(${text});`];
}

function onlyLooks({ action }: Statement): string[] {
  return [comment(`The run used ${action.command} here, which changed nothing.`)];
}

function coordinates({ x, y }: Point): string {
  return `${Number(x)}, ${Number(y)}`;
}

/** Throws a `NotExportableError`. */
export function statementsFor(performed: Performed, place: Place): string[] {
  const { action } = performed;
  const lines = isBuiltIn(action) && write(action.command, new Statement(action, performed, place));
  if (!lines) throw new NotExportableError("it is the caller's own action");
  return lines;
}

function write<Name extends CommandName>(command: Name, statement: Statement<Name>): string[] | undefined {
  return WRITERS[command]?.(statement);
}
