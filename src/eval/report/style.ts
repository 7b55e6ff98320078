import { Html } from '../../core/html.ts';

export const STYLE = new Html(`
:root { color-scheme: light dark; --line: #8884 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.2rem 0 .6rem } h3 { margin: .6rem 0 .2rem; font-size: 1em }
.quiet { opacity: .7 } .bad, li.failed > p { color: #d33 } .wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: .4rem 2rem }
.bar { display: grid; grid-template-columns: 9rem 1fr 5rem; gap: .7rem; align-items: center; margin: .25rem 0; overflow-wrap: anywhere }
.track { position: relative; display: flex; height: 1.3rem; background: #8882 }
.part { color: #fff; font-size: .8rem; line-height: 1.3rem; text-align: center; overflow: hidden; white-space: nowrap }
.whisker { position: absolute; top: 25%; height: 50%; box-sizing: border-box; border-inline: 1.5px solid;
  background: linear-gradient(currentColor 0 0) center / 100% 1.5px no-repeat }
.tag { color: #fff; background: #667; border-radius: .25rem; padding: 0 .4rem; font-size: .85em; text-decoration: none }
.perception { background: #7a4fc0 } .logic { background: #b8560f } .execution { background: #c22f50 }
.format { background: #11778a } .limit { background: #667 }
.failure { border-bottom: 1px solid var(--line); padding: .3rem 0 } .failure > div { scroll-margin-top: 3rem }
summary { cursor: pointer } li { padding: .3rem } .suspect { outline: 2px solid #d33 } li p { margin: 0 0 .5rem }
pre, code { font-size: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
pre { margin: 0; padding: .5rem; background: #8881; max-height: 20rem; overflow: auto }
`);
