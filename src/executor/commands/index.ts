import type { ActionSpace } from '../../actions/action-space.ts';
import { type ArgsOf, type CommandName, isBuiltIn } from '../../actions/commands.ts';
import type { AnyAction } from '../../core/action.ts';
import type { Handler } from '../operation.ts';
import { askUser, finish } from './ask-and-finish.ts';
import { callTool } from './call-tool.ts';
import { check, select } from './choose.ts';
import { custom, evaluate } from './custom.ts';
import { saveAs } from './files.ts';
import { logs } from './logs.ts';
import { find, read, screenshot, wait } from './look.ts';
import { click, drag, hover } from './mouse.ts';
import { back, closeTab, dialog, forward, navigate, reload, switchTab } from './navigate.ts';
import { press } from './press.ts';
import { scroll } from './scroll.ts';
import { selectText } from './select-text.ts';
import { type } from './type.ts';
import { upload } from './upload.ts';

const HANDLERS: { [Name in Exclude<CommandName, 'script'>]: Handler<ArgsOf<Name>> } = {
  click,
  type,
  select,
  check,
  press,
  select_text: selectText,
  hover,
  scroll,
  drag,
  upload,
  save_as: saveAs,
  navigate,
  back,
  forward,
  reload,
  switch_tab: switchTab,
  close_tab: closeTab,
  dialog,
  wait,
  find,
  read,
  screenshot,
  logs,
  call_tool: callTool,
  ask_user: askUser,
  evaluate,
  finish,
};

/** The handler of an action that `actions` has already accepted. A script has none: it only calls other commands. */
export function handlerFor(actions: ActionSpace, action: AnyAction): Handler<Record<string, unknown>> | undefined {
  const definition = actions.custom(action);
  if (definition) return custom(definition);
  return isBuiltIn(action) && action.command !== 'script' ? HANDLERS[action.command] : undefined;
}
