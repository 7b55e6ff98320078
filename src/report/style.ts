import { Html } from '../core/html.ts';

export const STYLE = new Html(`
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2230; --quiet: #5f6a7d; --line: #dfe3ea; --tone: #4f46e5 }
@media (prefers-color-scheme: dark) { :root { --page: #12151b; --card: #1b2029; --ink: #e6e9ef; --quiet: #98a2b3; --line: #2f3745 } }
.succeeded { --tone: #15803d } .failed { --tone: #d92d20 } .stopped, .paused { --tone: #b45309 }
* { box-sizing: border-box }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page); max-width: 68rem; margin: 0 auto;
  padding: 1.5rem 1.25rem 4rem; overflow-wrap: anywhere }
h1 { font-size: 1.55rem; line-height: 1.25; margin: .2rem 0 1rem; white-space: pre-wrap }
h2 { font-size: 1.05rem; margin: 1.4rem 0 .6rem } h3 { display: inline; font-size: 1em; margin-right: .4rem }
p, dl, dd, figure, ol { margin: 0; padding: 0 } ol { list-style: none } a { color: inherit }
.quiet, dt, summary { color: var(--quiet) } header .quiet, dt, summary, small { font-size: .82rem }
code, pre { font: .82rem/1.5 ui-monospace, Menlo, Consolas, monospace }
pre { margin: .4rem 0 0; padding: .6rem .75rem; border-radius: .4rem; background: #8881; white-space: pre-wrap; max-height: 26rem; overflow: auto }
summary { cursor: pointer; padding: .1rem 0 }
.outcome, .totals > div, .step, table { background: var(--card); border: 1px solid var(--line); border-radius: .6rem }
.outcome { padding: .8rem 1rem; border-left: 4px solid var(--tone) } .outcome p + p, .outcome pre + p { margin-top: .4rem }
.tag { padding: .1rem .5rem; border-radius: 1rem; font-size: .76rem; font-weight: 600; white-space: nowrap; background: #8883; color: var(--ink) }
.tag:is(.succeeded, .failed, .stopped, .paused) { background: var(--tone); color: #fff }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); gap: .6rem; margin-top: .6rem }
.totals > div { padding: .5rem .9rem } dd { font-size: 1.2rem; font-weight: 600; font-variant-numeric: tabular-nums }
.timeline { counter-reset: step; margin-left: .9rem; padding-left: 1.6rem; border-left: 2px solid var(--line) }
.step { position: relative; margin-bottom: .8rem; padding: .7rem 1rem 1rem }
.step::before, .actions > li::before { position: absolute; display: grid; place-items: center; border-radius: 50%; font-weight: 600; color: #fff; background: var(--tone) }
.step::before { counter-increment: step; content: counter(step); left: calc(-2.5rem - 2px); top: .55rem; width: 1.8rem; height: 1.8rem; font-size: .85rem }
.step:target { outline: 2px solid var(--tone) }
.step > header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 1rem; margin-bottom: .6rem }
.body { --tone: #4f46e5; display: flex; flex-wrap: wrap; gap: .8rem 1.2rem; align-items: flex-start } .body > * { flex: 1 1 20rem; min-width: 0 }
figure { position: relative; border: 1px solid var(--line); border-radius: .4rem; overflow: hidden; cursor: zoom-in }
.body > figure:focus { flex-basis: 100%; cursor: default }
img { display: block; width: 100%; height: auto } svg { position: absolute; inset: 0; width: 100%; height: 100% }
.mark { fill: var(--tone) } .mark rect { fill-opacity: .1; stroke: var(--tone); stroke-width: 4 }
.mark text { fill: #fff; font-size: 19px; font-weight: 700; text-anchor: middle; dominant-baseline: central }
.note { margin-bottom: .6rem; font-style: italic; color: var(--quiet) }
.actions { counter-reset: action } .actions > li { position: relative; margin-bottom: .55rem; padding-left: 1.7rem } .actions p { font-size: .9rem }
.actions > li::before { counter-increment: action; content: counter(action); left: 0; top: .2rem; width: 1.2rem; height: 1.2rem; font-size: .7rem }
.skipped { --tone: var(--quiet) } small { white-space: nowrap }
table { width: 100%; border-spacing: 0; padding: .3rem .4rem } th, td { padding: .25rem .6rem; text-align: left; vertical-align: top } th { width: 30%; font-weight: 600 }
`);
