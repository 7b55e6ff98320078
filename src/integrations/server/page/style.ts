export const STYLE = `
:root { color-scheme: light dark; --ink: light-dark(#1c2230, #e6e9f0); --quiet: light-dark(#5d6678, #9aa3b5);
  --ground: light-dark(#f5f6f9, #12151c); --card: light-dark(#fff, #1b1f29); --line: light-dark(#dde1e9, #303645);
  --accent: light-dark(#3451d1, #8ea2ff); --good: light-dark(#177245, #5ccb92); --bad: light-dark(#bd2c2c, #ff8d85);
  --wait: light-dark(#8f5a00, #f0b85a) }
* { box-sizing: border-box } [hidden] { display: none !important }
body { margin: 0; font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--ground); overflow-wrap: anywhere }
h1, h2, h3, p, figure, ol, ul, dl, dd, fieldset { margin: 0; padding: 0; border: 0; min-width: 0; list-style: none } h1 { font-size: 1.1rem } h2 { font-size: 1.05rem } h3 { font-size: 1em }
a { color: var(--accent) } .quiet { color: var(--quiet); font-size: .875rem } .problem { color: var(--bad) } .lines, .said, .replied > p { white-space: pre-wrap }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px }
header { display: flex; flex-wrap: wrap; align-items: center; gap: .3rem 1.5rem; padding: .6rem 1.5rem; background: var(--card); border-bottom: 1px solid var(--line) }
nav { display: flex; gap: .25rem; margin-right: auto } nav a { padding: .3rem .75rem; border-radius: .4rem; color: inherit; text-decoration: none }
nav a[aria-current=page] { background: var(--ground); font-weight: 600 }
main { max-width: 90rem; margin: auto; padding: 1.25rem 1.5rem }
main, .stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: .9rem; align-content: start } .stack:empty { display: none }
.card { background: var(--card); border: 1px solid var(--line); border-radius: .6rem; padding: .9rem 1rem }
.card.stack { gap: .6rem } .row { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem .75rem } .row.fields { align-items: end }
.row > .problem { flex-basis: 100%; order: 1 } .fill { flex: 1; white-space: nowrap }
.grow { flex: 1 1 12rem; min-width: 0 } .narrow { width: min(28rem, 100%); margin: 3rem auto }
label { display: grid; grid-template-columns: minmax(0, 1fr); gap: .15rem; font-size: .875rem; color: var(--quiet) }
input, textarea, select, button, .button { font: inherit; font-size: 15px; color: var(--ink); background: var(--card); border: 1px solid var(--line); border-radius: .4rem; padding: .4rem .6rem; min-height: 2.4rem }
textarea, input, label > select { width: 100% } textarea { resize: vertical } button, .button { cursor: pointer; padding-inline: 1rem; font-weight: 600; text-decoration: none }
:is(button, .button).main { background: var(--accent); border-color: var(--accent); color: var(--card) } button.danger { color: var(--bad) }
button:disabled { opacity: .45; cursor: default }
code, pre, .code textarea { font: .85rem/1.45 ui-monospace, monospace; white-space: pre-wrap } pre { margin: 0; max-height: 18rem; overflow: auto }
.tag { border-radius: 1rem; padding: .05rem .6rem; font-size: .8rem; font-weight: 600; white-space: nowrap; color: var(--quiet); background: color-mix(in srgb, currentColor 13%, transparent) }
.tag.succeeded, .tag.passed { color: var(--good) } .tag.failed, .tag.error { color: var(--bad) } .tag.running { color: var(--accent) } .tag.paused, .tag.stopped, .tag.skipped, .tag.risk { color: var(--wait) }
.asking { border-color: var(--wait); box-shadow: 0 0 0 1px var(--wait) }
.pair { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); gap: .9rem; align-items: start }
.pair.uneven { grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) }
.run { container-type: inline-size } .run > div { display: grid; grid-template-columns: minmax(0, 1fr); gap: .9rem; align-items: start }
@container (min-width: 58rem) { .run > div { grid-template: auto 1fr / minmax(0, 2fr) minmax(0, 3fr) } .screen { grid-area: 1 / 2 / span 2; position: sticky; top: .9rem } }
.thread { display: grid; grid-template-columns: minmax(0, 1fr); gap: .5rem; max-height: 42vh; overflow-y: auto } .thread > li { max-width: 88%; padding: .45rem .75rem; border-radius: .6rem }
.said { justify-self: end; background: color-mix(in srgb, var(--accent) 14%, transparent) } .replied { justify-self: start; gap: .35rem; background: var(--ground) }
.list > li { display: flex; flex-wrap: wrap; align-items: center; gap: .3rem .75rem; padding: .45rem 0; border-top: 1px solid var(--line) } .list [aria-current=true] { font-weight: 600; color: inherit; text-decoration: none }
.facts { gap: .4rem } .failure { gap: .5rem; border-left: 3px solid var(--bad); padding-left: .75rem } .failure dd { font: .85rem/1.45 ui-monospace, monospace }
summary { cursor: pointer; color: var(--accent) } .close-up { max-height: 11rem; overflow: auto; border: 1px solid var(--line); border-radius: .4rem }
.steps { max-height: 70vh; overflow-y: auto; display: grid; grid-template-columns: minmax(0, 1fr); gap: .5rem } .steps .card { position: relative; padding: .55rem .9rem; gap: .3rem }
.steps .chosen { border-color: var(--accent) } .steps h3 button { border: 0; padding: 0; min-height: 0; text-align: left } .steps h3 button::after { content: ''; position: absolute; inset: 0 } .action { position: relative }
.action { border-left: 3px solid var(--line); padding-left: .6rem } .action.ok { border-color: var(--good) } .action.failed { border-color: var(--bad) }
.screen { padding: 0; overflow: hidden } .screen figcaption { padding: .45rem .9rem; border-bottom: 1px solid var(--line); white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
.shot { position: relative } .shot img { display: block; width: 100%; height: auto } .empty { padding: 3rem 1rem; text-align: center; color: var(--quiet) }
.mark { position: absolute; outline: 3px solid #f07800; outline-offset: 2px; border-radius: 3px }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .9rem } .totals dd { font-size: 1.5rem; font-weight: 600 }
.chart { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .2rem .5rem } .scale, .span { display: flex; justify-content: space-between }
.scale { flex-direction: column; text-align: right; line-height: 1 } .span { grid-column: 2 }
.bars { display: flex; gap: 2px; height: 8rem; border-block: 1px solid var(--line) } .bars > div { flex: 1; display: flex; align-items: end } .bars > div:hover { background: var(--ground) }
.bar { width: 100%; min-height: 2px; background: var(--accent); border-radius: 2px 2px 0 0 } .rate .bar { background: var(--good) }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums } th, td { padding: .45rem .6rem; text-align: left }
th { font-size: .875rem; font-weight: 400; color: var(--quiet) } td { border-top: 1px solid var(--line) } td.last { border: 0; padding: 0 } tr > :not(:first-child) { white-space: nowrap }
@media (width > 52rem) { .test { grid-template-rows: auto 1fr } .test > .beside { grid-area: 1 / 2 / span 2 } }
@media (max-width: 52rem) { .pair, .pair.uneven { grid-template-columns: minmax(0, 1fr) }
  main, header { padding-inline: .75rem } tr > :is(:nth-child(3), :nth-child(4), :nth-child(5)) { display: none } }
`;
