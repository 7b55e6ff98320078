// Writes the Playwright calls for one action.

import path from 'node:path';
import { type BuiltInAction, type CommandName, dropTargetOf, isBuiltIn } from '../actions/commands.ts';
import type { OptionClick, Point, Target } from '../core/action.ts';
import type { CheckedLocator } from '../core/locator.ts';
import type { PageElement } from '../core/observation.ts';
import { linesIn, piecesOf } from '../core/page-text.ts';
import { isElementId, type Performed } from '../core/performed.ts';
import { fill, fillUrl, placeholdersIn } from '../core/placeholders.ts';
import { fold, squash } from '../core/text.ts';
import { locatorCode } from './checked-locator.ts';
import { comment, literal, object } from './code.ts';
import { locatorOf, type Place, scopeOf } from './locators.ts';

/** Thrown for an action that Playwright has no way to say. Its message is the reason. */
export class NotExportableError extends Error {}

type Writers = { [Name in CommandName]?: (statement: Statement<Name>) => string[] };

const FIELD = /^(textbox|searchbox|combobox|spinbutton|slider)$/;
const ROW = /^(option|row|gridcell|listitem|treeitem|clickable|text)$/;
/** What stood for a caller's Locator, and has left the page since. */
const LOCATOR_MARK = /^\[data-locator-/;
const SCREEN_PIXELS = 600;
/** Less than most panes are tall, so that no row is passed over. */
const SEARCH_PIXELS = 250;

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
    return this.locate(this.action.target, this.element, this.checked);
  }

  /** The locator that was tried on the live page, if one was. */
  get checked(): CheckedLocator | undefined {
    return this.performed.result.locators?.element;
  }

  /** The target itself, for a call that cannot be aimed at a place in something else. */
  get reachable(): string {
    if (this.checked?.position)
      throw new NotExportableError(
        'its element is in a closed shadow root or a scaled frame, where it can only be clicked',
      );
    return this.target;
  }

  /** The target, for a call that would scroll to it first. That can turn a row of a virtual list into another. */
  get steady(): string {
    const { element, place, target } = this;
    const { page } = place;
    const scrolls = page.scroll || linesIn(page).some(({ opens }) => opens?.scroll);
    const holders = piecesOf(page).find(({ id }) => id && id === element?.id)?.within ?? [];
    const mayBeReused = element?.row || ROW.test(element?.role ?? '') || holders.some(({ scroll }) => scroll);
    return scrolls && mayBeReused ? `(await ${place.file.call('inView', target)})` : target;
  }

  /** A call of the pointer on the target. */
  pointing(
    method: 'click' | 'dblclick' | 'hover' | 'check' | 'uncheck',
    options: Parameters<typeof object>[0] = {},
  ): string {
    return `await ${this.steady}.${method}(${object({ ...options, position: positionOf(this.checked) })});`;
  }

  /** Set when it matters where on the element the action was aimed. */
  get point(): Point | undefined {
    const { target } = this.action;
    const isWhole = this.element?.id && this.element.name && !/^(canvas|slider|video|frame)$/.test(this.element.role);
    return typeof target === 'object' && 'x' in target && !isWhole ? target : undefined;
  }

  locate(given: Target | undefined, element: PageElement | undefined, checked?: CheckedLocator): string {
    const { place } = this;
    if (checked) return locatorCode(place.tab, checked, place.file);
    const selector = typeof given === 'object' && 'selector' in given && given.selector;
    if (selector && !LOCATOR_MARK.test(selector) && (!element?.id || !element.name))
      return `${scopeOf(place, element?.frames)}.locator(${this.value(selector)})`;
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
  forward: ({ place }) => [`await ${place.tab}.goForward();`],
  reload: ({ place }) => [`await ${place.tab}.reload();`],

  click(statement) {
    const { action, point, place } = statement;
    const button = action.button && action.button !== 'left' ? literal(action.button) : undefined;
    const options = {
      button,
      clickCount: action.count === 3 ? 3 : undefined,
      delay: Number(action.holdMs) || undefined,
    };
    const keys = [action.modifiers ?? []].flat().map((key) => literal(key));
    const method = action.count === 2 ? 'dblclick' : 'click';
    if (!point)
      return [statement.pointing(method, { ...options, modifiers: keys.length ? `[${keys.join(', ')}]` : undefined })];
    return [
      ...keys.map((key) => `await ${place.tab}.keyboard.down(${key});`),
      `await ${place.tab}.mouse.${method}(${[coordinates(point), object(options)].filter(Boolean).join(', ')});`,
      ...keys.map((key) => `await ${place.tab}.keyboard.up(${key});`),
    ];
  },
  hover: (statement) => [
    statement.point
      ? `await ${statement.place.tab}.mouse.move(${coordinates(statement.point)});`
      : statement.pointing('hover'),
  ],
  check(statement) {
    const { action, checked, performed } = statement;
    if (checked?.position) return performed.result.pageChanged ? [statement.pointing('click')] : [];
    return [statement.pointing(action.checked === false ? 'uncheck' : 'check')];
  },

  type: (statement) => [
    ...entering(statement),
    ...(statement.action.submit ? [`await ${statement.place.tab}.keyboard.press('Enter');`] : []),
  ],
  press(statement) {
    const { action, performed, place } = statement;
    const key = literal(performed.result.details?.key ?? action.key);
    const first = `await ${action.target ? statement.reachable : `${place.tab}.keyboard`}.press(${key});`;
    const times = Number(performed.result.details?.times ?? 1);
    // The first press may move the focus, and the rest go where that is.
    return times > 1
      ? [first, `for (let n = 1; n < ${times}; n++) await ${place.tab}.keyboard.press(${key});`]
      : [first];
  },
  select_text(statement) {
    if (statement.action.text || statement.checked?.editor)
      throw new NotExportableError('it selected a part of a text, or text in a code editor');
    return [`await ${statement.reachable}.selectText();`];
  },
  select(statement) {
    const { action, reachable: target, element, performed, place } = statement;
    const values = [action.value].flat().map((value, index) => {
      const wanted = fold(fill(value, place.file.variables));
      const label =
        performed.result.details?.chosen?.[index] ?? element?.options?.find((each) => fold(each) === wanted);
      return label === undefined ? statement.value(value) : place.file.text(label);
    });
    if (element?.options)
      return [`await ${target}.selectOption(${values.length > 1 ? `[${values.join(', ')}]` : values});`];
    const { optionClicks } = performed.result.details ?? {};
    if (optionClicks)
      return optionClicks.flatMap((click) => clickingOption(statement, place.file.text(click.label), click));
    // An older run says only what was chosen.
    const isListBox = element?.role === 'listbox';
    const isOpen = isListBox || element?.states?.includes('expanded');
    return values.flatMap((value, index) =>
      clickingOption(statement, value, {
        ...(!isOpen && { opened: true }),
        ...(isListBox && index > 0 && { adds: true }),
      }),
    );
  },

  drag(statement) {
    const { action, performed, point, place } = statement;
    const { by, path = [] } = action;
    if (by) return draggingBy(statement, by);
    const to = dropTargetOf(action);
    const { result } = performed;
    const destination = (): string => statement.locate(to, result.to, result.locators?.to);
    const ends = { sourcePosition: positionOf(statement.checked), targetPosition: positionOf(result.locators?.to) };
    if (!point && !path.length && !(typeof to === 'object' && 'x' in to))
      return [`await ${statement.steady}.dragTo(${destination()}, ${object({ ...ends, steps: 10 })});`];
    const mouse = `${place.tab}.mouse`;
    const start = result.details?.pressedAt ?? point;
    return [
      start ? `await ${mouse}.move(${coordinates(start)});` : statement.pointing('hover'),
      `await ${mouse}.down();`,
      ...path.filter((each) => each !== to).map((each) => `await ${mouse}.move(${coordinates(each)}, { steps: 10 });`),
      typeof to === 'object' && 'x' in to
        ? `await ${mouse}.move(${coordinates(to)}, { steps: 10 });`
        : `await ${destination()}.hover();`,
      `await ${mouse}.up();`,
    ];
  },
  upload(statement) {
    const { action, performed, place } = statement;
    const files = action.files.map((file) =>
      path.isAbsolute(fill(file, place.file.variables))
        ? statement.value(file)
        : place.file.call('uploadPath', statement.value(file)),
    );
    if (performed.result.details?.dropped)
      return [`await ${statement.reachable}.drop({ files: [${files.join(', ')}] });`];
    // A page may make its file input huge and clip it, so that Playwright's click lands on something else.
    if (statement.element?.states?.includes('file') && !statement.checked?.position)
      return [`await ${statement.target}.setInputFiles([${files.join(', ')}]);`];
    const chooser = place.file.declare('chooser', `${place.tab}.waitForEvent('filechooser')`);
    return [statement.pointing('click'), `await (await ${chooser}).setFiles([${files.join(', ')}]);`];
  },

  scroll(statement) {
    const { action, performed, place, element } = statement;
    const { scrolled = SCREEN_PIXELS } = performed.result.details ?? {};
    if (scrolled === 'into-view') return [`await ${statement.target}.scrollIntoViewIfNeeded();`];
    // A chat starts at its end, so its text is looked for upward.
    const room = linesIn(place.page).find(({ opens }) => opens?.id && opens.id === element?.id)?.opens?.scroll;
    const onward = (['down', 'up', 'right', 'left'] as const).find((way) => room?.[way]);
    const distance = action.text ? SEARCH_PIXELS : Number(scrolled);
    const ways: Record<string, number[]> = { up: [0, -distance], left: [-distance, 0], right: [distance, 0] };
    const wheel = `await ${place.tab}.mouse.wheel(${(ways[String(action.direction ?? onward)] ?? [0, distance]).join(', ')});`;
    const aim = action.target ? statement.pointing('hover') : `await ${place.tab}.locator('body').hover();`;
    if (!action.text) return [aim, wheel];
    const text = `${scopeOf(place, element?.frames)}.getByText(${statement.value(action.text)}).first()`;
    const editors = editorsSearched(statement);
    const searches = editors.map((editor) => `await ${place.file.call('wheelTo', text, editor)};`);
    if (editors.length && (action.target || performed.after))
      return [...searches, `await expect(${text}).toBeVisible();`];
    return [
      ...searches,
      aim,
      'await expect(async () => {',
      `  if (!(await ${text}.count())) ${wheel}`,
      `  await ${place.file.call('redrawn', place.tab)};`,
      `  expect(await ${text}.count()).toBe(1);`,
      `  await expect(await ${place.file.call('inView', text)}).toBeInViewport({ timeout: 100 });`,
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
    const state = action.gone ? 'toBeHidden' : 'toBeVisible';
    if (!wanted.length) return [`await ${place.tab}.waitForTimeout(${Number(action.ms ?? 1_000)});`];
    return wanted.map((locator) => `await expect(${locator}).${state}({ timeout: ${Number(action.ms ?? 10_000)} });`);
  },

  evaluate: (statement) => [`await ${statement.place.tab}.evaluate(${statement.value(statement.action.code)});`],
  find: onlyLooks,
  read: onlyLooks,
  screenshot: onlyLooks,
  logs: onlyLooks,
  script: onlyLooks,
  save_as() {
    throw new NotExportableError('it saved a file of its own');
  },
  call_tool() {
    throw new NotExportableError("it called one of the page's own tools");
  },
  ask_user() {
    throw new NotExportableError('it asked a person');
  },
};

/** `label` is already written as code. */
function clickingOption(
  statement: Statement<'select'>,
  label: string,
  { opened, typed, scrolledFrom, adds }: Omit<OptionClick, 'label'>,
): string[] {
  const { element, place } = statement;
  const { file, tab } = place;
  const option = (text: string): string => file.call('option', scopeOf(place, element?.frames), text);
  const wheeling = scrolledFrom && file.call('wheelTo', option(label), option(file.text(scrolledFrom)));
  return [
    ...(opened ? [statement.pointing('click')] : []),
    ...(typed
      ? [`await ${tab}.keyboard.press('ControlOrMeta+a');`, `await ${tab}.keyboard.type(${file.text(typed)});`]
      : []),
    ...(wheeling ? [`await ${wheeling};`] : []),
    `await ${option(label)}.click(${adds ? "{ modifiers: ['ControlOrMeta'] }" : ''});`,
  ];
}

/** The editors that draw only their lines in view, and in which the run may have found the text that it scrolled for. */
function editorsSearched(statement: Statement<'scroll'>): string[] {
  const { action, element, performed, place } = statement;
  const isPartial = (each: PageElement | undefined): boolean => each?.states?.includes('partial') === true;
  if (action.target) return isPartial(element) ? [statement.reachable] : [];
  const text = fold(fill(action.text ?? '', place.file.variables));
  const lacksText = ({ id }: PageElement): boolean =>
    performed.after?.elements.some((each) => each.id === id && !fold(each.value ?? '').includes(text)) === true;
  return place.page.elements
    .filter((each) => isPartial(each) && !lacksText(each))
    .map((each) => statement.locate(undefined, each));
}

function draggingBy(statement: Statement<'drag'>, by: Point): string[] {
  const { point, place } = statement;
  const mouse = `${place.tab}.mouse`;
  const moves = (x: string | number, y: string | number): string[] => [
    `await ${mouse}.move(${x}, ${y});`,
    `await ${mouse}.down();`,
    `await ${mouse}.move(${x} + ${Number(by.x)}, ${y} + ${Number(by.y)}, { steps: 10 });`,
    `await ${mouse}.up();`,
  ];
  if (point) return moves(Number(point.x), Number(point.y));
  const lines = [
    `const { x = 0, y = 0, width = 0, height = 0 } = (await ${statement.reachable}.boundingBox()) ?? {};`,
    ...moves('x + width / 2', 'y + height / 2'),
  ];
  return [statement.pointing('hover'), '{', ...lines.map((line) => `  ${line}`), '}'];
}

function entering(statement: Statement<'type'>): string[] {
  const { action, target, checked, element, performed, place } = statement;
  const text = statement.value(action.text);
  const keyboard = `${place.tab}.keyboard`;
  const focusing = (): string =>
    checked?.editor && !checked.position && FIELD.test(element?.role ?? '')
      ? `await ${place.file.call('focusEditor', target)};`
      : statement.pointing('click');
  if (performed.result.details?.terminal) return [focusing(), `await ${keyboard}.type(${text});`];
  if (checked ? checked.slider : element?.role === 'slider')
    return [`await ${place.file.call('slide', statement.reachable, text)};`];
  if (action.replace) {
    if (!performed.result.details?.plainField) throw new NotExportableError("it changed a part of an editor's text");
    const field = statement.reachable;
    return [
      `await ${field}.fill((await ${field}.inputValue()).replace(${statement.value(action.replace)}, () => ${text}));`,
    ];
  }
  const selectAll = `await ${keyboard}.press('ControlOrMeta+a');`;
  if (checked?.editor) {
    const frame = element?.frames ? [scopeOf(place, element.frames)] : [];
    const pasting = action.text
      ? place.file.call('paste', place.tab, text, ...frame)
      : `${keyboard}.press('Backspace')`;
    return [focusing(), selectAll, `await ${pasting};`];
  }
  if (checked?.position || !FIELD.test(element?.role ?? ''))
    return [
      statement.pointing('click'),
      selectAll,
      `await ${keyboard}.${action.text ? `type(${text})` : "press('Backspace')"};`,
    ];
  // A mask, a code box and a list of suggestions go by the keys, which `fill` does not send.
  const isReadable = performed.after && !action.submit && !element?.states?.includes('password');
  const held = isReadable ? (performed.after?.elements.find(({ id }) => id === element?.id)?.value ?? '') : undefined;
  const wasReshaped =
    performed.result.details?.reformatted !== undefined ||
    (held !== undefined && squash(held) !== squash(fill(action.text, place.file.variables)));
  const isPicker = /^(\d{4}-W?\d\d|\d\d:\d\d|#[\da-f]{6}$)/i.test(held ?? action.text) || element?.role === 'slider';
  return (wasReshaped && !isPicker) || element?.role === 'combobox'
    ? [`await ${target}.clear();`, `await ${target}.pressSequentially(${text});`]
    : [`await ${target}.fill(${text});`];
}

function onlyLooks({ action }: Statement): string[] {
  return [comment(`The run used ${action.command} here, which changed nothing.`)];
}

function positionOf(checked: CheckedLocator | undefined): string | undefined {
  const place = checked?.position ?? checked?.spot;
  return place && object({ x: Number(place.x), y: Number(place.y) });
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
