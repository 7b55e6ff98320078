// Everything that the host can call in a frame's isolated world.

export { callAll } from './call-all.ts';
export { capture } from './capture.ts';
export { takeSuspects } from './closed-shadow-hosts.ts';
export { captionOfList, wheelBoxAround } from './custom-lists.ts';
export { dropFiles } from './drop-files.ts';
export { areAlike, effectsOf, elementOrBody, focusedKey, isAnchor, readForm } from './effects.ts';
export {
  chooseOptions,
  copyFrom,
  fieldOf,
  focus,
  focusedField,
  isChecked,
  isMac,
  linkedValue,
  paste,
  selectText,
  setPicker,
  sliderScale,
  takesDrops,
  valueIn,
} from './fields.ts';
export { fingerprint } from './fingerprint.ts';
export { whatIsAwaited } from './first-content.ts';
export { drawnText, selectorsFor } from './for-playwright.ts';
export { defaultButton, takeRejection, wasFormSubmitted, watchForms } from './form-validation.ts';
export { formValues } from './form-values.ts';
export { aimThroughFrame, fromFrame } from './frame-geometry.ts';
export { aim, endGuard, guardPress, holderOf, isHovered, keyAt, keysOf, lineageOf } from './hit-test.ts';
export {
  holdsPassword,
  partingMessages,
  peekPassingChanges,
  takePassingChanges,
  watchPassingChanges,
} from './passing-changes.ts';
export { embeddedDocuments, ownPdfUrl, pdfBytes } from './pdf.ts';
export { busySigns, parsed } from './readiness.ts';
export { adoptListeners, adoptRoots, elementOf } from './registry.ts';
export { drawMarks, isWhollyInView, placeMarks } from './screenshot-labels.ts';
export { paneFor, reveal, scrollPane, sizeInView } from './scrolling.ts';
export {
  conceal,
  concealFocused,
  documentOrigin,
  maskBoxes,
  textWithinReach,
  unconceal,
  valuesTestedBy,
} from './secret-masks.ts';
export { endsOfRange, releaseOnSelection, selectableText, selectRange } from './text-selection.ts';
