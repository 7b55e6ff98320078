/** What is trained on, and how many seeds of it. Picking an id out of many takes more examples than copying a word. */
export const MINIWOB_MIX = [
  { seeds: 260, tasks: ['click-checkboxes'] },
  { seeds: 130, tasks: ['click-button', 'click-link', 'click-option', 'enter-date'] },
  { seeds: 50, tasks: ['choose-list', 'click-tab', 'enter-password', 'enter-text', 'login-user'] },
  { seeds: 25, tasks: ['click-collapsible', 'click-dialog'] },
];

/** Never trained on: six MiniWoB++ tasks, three of them close relatives of those above, and six built-in families. */
export const UNSEEN = [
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
