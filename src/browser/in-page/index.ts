// Everything that the host can call in a frame's isolated world.
export { aim, endGuard, guardPress, holderOf, isHovered, keyAt, keysOf, lineageOf } from './aim.ts';
export { capture, fingerprint } from './capture.ts';
export { effectsOf, focusedKey } from './effects.ts';
export {
  chooseOptions,
  fieldOf,
  focus,
  focusedField,
  isChecked,
  isMac,
  linkedValue,
  paste,
  selectText,
  setPicker,
  takesDrops,
  valueIn,
} from './fields.ts';
export { aimThroughFrame, fromFrame } from './frame-geometry.ts';
export { drawMarks, placeMarks } from './marks.ts';
export { busySigns, parsed, pdfBytes } from './readiness.ts';
export { adopt, elementOf } from './registry.ts';
export { takeRejection, watchForms } from './rejection.ts';
export { paneFor, reveal, scrollPane } from './scrolling.ts';
export { conceal, concealFocused, documentOrigin, unconceal } from './stand-ins.ts';
export { takeSuspects } from './suspects.ts';
