/** Never trained on: six MiniWoB++ tasks, most of which have close relatives that are, and six built-in families. */
export const HELD_OUT = [
  ...[
    'click-checkboxes-large',
    'click-tab-2',
    'enter-text-dynamic',
    'click-button-sequence',
    'enter-time',
    'read-table',
  ],
  ...['press-button', 'follow-link', 'run-search', 'pick-option', 'flip-setting', 'contact-form'],
];

/**
 * The 89 MiniWoB++ tasks of controls and words, on which a trained model is measured. The suite has more: those of
 * shapes, colours, editors and timing, some of which have `needsScreenshot`.
 */
export const MINIWOB_CORE = `
  book-flight book-flight-nodelay buy-ticket choose-date choose-date-easy choose-date-medium choose-date-nodelay
  choose-list click-button click-button-sequence click-checkboxes click-checkboxes-large click-checkboxes-transfer
  click-collapsible click-collapsible-2 click-collapsible-2-nodelay click-collapsible-nodelay click-dialog
  click-dialog-2 click-link click-menu click-option click-pie click-pie-nodelay click-scroll-list click-tab
  click-tab-2 click-tab-2-easy click-tab-2-hard click-tab-2-medium click-test click-test-2 click-test-transfer
  click-widget copy-paste copy-paste-2 drag-box drag-items drag-sort-numbers email-inbox email-inbox-delete
  email-inbox-forward email-inbox-forward-nl email-inbox-important email-inbox-noscroll email-inbox-reply
  email-inbox-star-reply enter-date enter-password enter-text enter-text-2 enter-text-dynamic enter-time find-greatest
  find-word focus-text focus-text-2 form-sequence form-sequence-2 form-sequence-3 generate-number guess-number
  login-user login-user-popup multi-layouts multi-orderings navigate-tree odd-or-even order-food phone-book read-table
  read-table-2 scroll-text scroll-text-2 search-engine sign-agreement simple-algebra simple-arithmetic social-media
  social-media-all social-media-some terminal text-transform unicode-test use-autocomplete use-autocomplete-nodelay
  use-slider use-slider-2 use-spinner
`
  .trim()
  .split(/\s+/);
