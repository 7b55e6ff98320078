// Small applications, each with a task. `send` tells the server what was done; a broken server refuses it.
import type { Action, RunOptions } from 'tabwright';
import { z } from 'zod';

export interface Scenario extends RunOptions {
  goal: string;
  /** By file name; the run starts at `index`. */
  pages: Record<string, string>;
  replies: Array<Action | Action[]>;
  /** What the server must be told. */
  done: string[];
}

export const PASSWORD = `pa'ss "word" \${x} 7`;
const AWKWARD = `It's "5" \`\${process.exit(1)}\` \\ */ (a+b)? 日本`;

export const SEND = `<p id=said></p><script>
async function send(what, text = 'Saved') {
  const { ok } = await fetch('do', { method: 'POST', body: what });
  if (text) said.textContent = ok ? text : 'Something went wrong';
  if (!ok) await new Promise(() => {});
}
const fields = () => [...new FormData(document.forms[0]).values()].map((value) => value.name ?? value).join();
</script>`;

const click = (name: string, near?: string): Action => ({ command: 'click', target: { name, near } });
const type = (target: string, text: string, more = {}): Action => ({ command: 'type', target, text, ...more });
const rows = (...names: string[]) =>
  `<table><tr><th>Tree<th>Action${names.map((name) => `<tr><td>${name}<td><button onclick="send('${name}', '').then(() => this.closest('tr').remove())">Remove</button>`).join('')}</table>`;

export const SCENARIOS: Record<string, Scenario> = {
  'log-in': {
    goal: 'Sign in as {{user}} with {{password}}',
    variables: { user: 'ann' },
    pages: {
      index: `<form onsubmit="send(fields()).then(() => location = 'home'); return false"><label>User <input name=u></label><label>Password <input name=p type=password></label><button>Sign in</button></form>`,
      home: '<h1>Your account</h1><p>Last seen at 14:05',
    },
    replies: [[type('User', '{{user}}'), type('Password', '{{password}}', { submit: true })]],
    done: [`ann,${PASSWORD}`],
  },
  adorned: {
    goal: 'Save the code 7 as a bug',
    pages: {
      index: `<style>label::after { content: ' *' } i::before { content: '\\f0c7' }</style>
        <div role=combobox aria-expanded=false class="list wide">Branch</div><div role=combobox class=list onclick="this.nextSibling.hidden = false">Labels</div><p hidden><button onclick="kind.value = 'bug'; this.remove()">bug</button></p>
        <form onsubmit="send(fields()); return false"><input type=hidden id=kind name=k>
        <label for=c>Code</label><input id=c name=c><label for=o>Old Code</label><input id=o><button><i></i> Save</button></form>`,
    },
    replies: [click('Labels'), [click('bug'), type('Code', '7'), click('Save')]],
    done: ['bug,7'],
  },
  form: {
    goal: 'Order a large one by courier, gift-wrapped',
    pages: {
      index: `<form onsubmit="send(fields(), 'Order ' + Date.now() + ' is on its way'); return false">
        <label>Size <select name=s><option>Small<option>Large</select></label>
        <label><input type=checkbox name=w value=wrapped> Gift wrap</label>
        <label><input type=radio name=d value=post checked> Post</label><label><input type=radio name=d value=courier> Courier</label>
        <label>Date <input type=date name=t></label><textarea name=n placeholder=Note></textarea><button>Order</button></form>`,
    },
    replies: [
      { command: 'select', target: 'Size', value: 'large' },
      [
        { command: 'check', target: 'Gift wrap' },
        { command: 'check', target: 'Courier' },
      ],
      [type('Date', '2031-05-17'), type('Note', 'Ring twice'), click('Order')],
    ],
    done: ['Large,wrapped,courier,2031-05-17,Ring twice'],
  },
  'table-row': {
    goal: 'Remove Birch',
    pages: { index: rows('Birchwood', 'Silver Birch', 'Birch', 'Ash') },
    replies: [click('Remove', 'Birch')],
    done: ['Birch'],
  },
  cards: {
    goal: 'Buy the kettle',
    pages: {
      index: ['Kettle lid', 'Kettle', 'Toaster']
        .map((name) => `<div><h3>${name}</h3><p>£20</p><button onclick="send('${name}', 'Bought')">Buy</button></div>`)
        .join(''),
    },
    replies: [click('Buy', 'Kettle')],
    done: ['Kettle'],
  },
  frames: {
    goal: 'Pay by bank',
    pages: {
      index: '<iframe title=Card src="pay?card"></iframe><iframe title=Bank src="pay?bank"></iframe>',
      pay: `<button onclick="send(location.search, 'Paid')">Pay</button>`,
    },
    replies: [click('Pay', 'Bank')],
    done: ['?bank'],
  },
  popup: {
    goal: 'Accept the terms, then go on',
    pages: {
      index: `<a href=terms target=_blank>Terms</a> <button onclick="send('on', 'Welcome')">Go on</button>`,
      terms: `<title>Terms</title><h1>Our terms</h1><button onclick="send('accept', 'Accepted')">Accept</button>`,
    },
    replies: [click('Terms'), click('Accept'), { command: 'close_tab', tab: 'Terms' }, click('Go on')],
    done: ['accept', 'on'],
  },
  dialogs: {
    goal: 'Rename the list to Spring, and keep it private',
    pages: {
      index: `<button onclick="send([prompt('New name'), confirm('Make it public?')], 'Renamed')">Rename</button>`,
    },
    replies: [
      click('Rename'),
      { command: 'dialog', accept: true, text: 'Spring' },
      { command: 'dialog', accept: false },
    ],
    done: ['Spring,false'],
  },
  files: {
    goal: 'Attach the receipt, and download the statement',
    pages: {
      index: `<form><label>Receipt <input type=file name=f onchange="send(fields(), 'Attached')"></label></form><a href="data:text/csv,a" download=statement.csv>Statement</a>`,
    },
    replies: [{ command: 'upload', target: 'Receipt', files: ['receipt.txt'] }, click('Statement')],
    done: ['receipt.txt'],
  },
  script: {
    goal: 'Remove Ash and Elm',
    strategy: 'script',
    pages: { index: rows('Ash', 'Oak', 'Elm') },
    replies: [
      {
        command: 'script',
        code: "for (const near of ['Ash', 'Elm']) await click({ target: { name: 'Remove', near } });",
      },
    ],
    done: ['Ash', 'Elm'],
  },
  'awkward-text': {
    goal: `Say ${AWKWARD}`,
    pages: {
      index: `<input aria-label=Words id=words><button onclick="send(words.value, 'Heard ' + words.value)">${AWKWARD}</button>`,
    },
    replies: [type('Words', AWKWARD), click(AWKWARD)],
    done: [AWKWARD],
  },
  'kinds-of-input': {
    goal: 'Work the desk',
    pages: {
      index: `<body style="margin:0"><canvas aria-label=Pad width=200 height=100 style="display:block" onmousedown="seen.push(event.x)" onmouseup="seen.push(event.x)"></canvas>
        <button onmousedown="since = event.timeStamp" onclick="seen.push(event.shiftKey, event.timeStamp - since > 150)">Row</button>
        <input type=number aria-label=Seats id=seats value=1><input aria-label=Note id=note value="Due Monday">
        <button onclick="send([...seen, seats.value, note.value].join())">Send</button><script>let since; const seen = []</script>`,
    },
    replies: [
      { command: 'reload' },
      { ...click('Row'), modifiers: ['Shift'], holdMs: 200 },
      { command: 'press', target: 'Seats', key: 'ArrowUp', times: 3 },
      type('Note', 'Friday', { replace: 'Monday' }),
      // A canvas brings a screenshot, whose pixels are 0.8 of the page's.
      { command: 'drag', target: 'Pad', by: { x: -24, y: 0 } },
      {
        command: 'drag',
        target: 'Pad',
        path: [
          { x: 16, y: 16 },
          { x: 48, y: 32 },
        ],
      },
      { command: 'wait', text: 'Busy', gone: true },
      click('Send'),
    ],
    done: ['true,true,100,70,20,60,4,Due Friday'],
  },
  'nothing-to-see': {
    goal: 'Ring the bell',
    pages: {
      index: `<div class=bell style="width:30px;height:30px;background:gold;cursor:pointer" onclick="send('ring', '')"></div>`,
    },
    replies: [{ command: 'click', target: { selector: '.bell' } }],
    done: ['ring'],
  },
  restless: {
    goal: 'Subscribe',
    pages: {
      index: `<p id=age></p><hr><button onclick="send('subscribe', 'You are on the list').then(() => bell.hidden = false)">Subscribe</button>
        <p id=tip></p><p>Tips change by themselves</p><span id=bell hidden role=img aria-label="Notifications are on">🔔</span>
        <script>let ticks = 0; const word = () => Math.random().toString(36).replace(/[^a-z]/g, '');
        setInterval(() => { age.textContent = 'Synced ' + ++ticks + 's ago'; tip.textContent = 'Try ' + word() }, 40)</script>`,
    },
    replies: [click('Subscribe')],
    done: ['subscribe'],
  },
  'tip-of-the-day': {
    goal: 'Send the form',
    pages: {
      index: `<button onclick="send('form', '').then(() => location = 'thanks')">Send</button>`,
      thanks: `<p id=tip></p><h1>Thank you</h1><script>tip.textContent = Math.random().toString(36).replace(/[^a-z]/g, '')</script>`,
    },
    replies: [click('Send')],
    done: ['form'],
  },
  'labelled-icon': {
    goal: 'Archive it',
    pages: {
      index: `<div aria-label=Archive style="width:30px;height:30px;background:gold;cursor:pointer" onclick="send('archive', 'Archived')"></div>`,
    },
    replies: [click('Archive')],
    done: ['archive'],
  },
  'unnamed-controls': {
    goal: 'Star Elm and Ash',
    pages: {
      index: `<style>b { display: inline-block; width: 20px; height: 20px; background: gold; cursor: pointer }</style>${[
        'Ash',
        'Oak',
        'Elm',
      ]
        .map(
          (name) =>
            `<div class=tree><span>${name}</span> <b class=star onclick="send('${name}', 'Starred ${name}')"></b></div>`,
        )
        .join('')}`,
    },
    replies: [3, 1].map((n) => ({ command: 'click', target: { selector: `.tree:nth-of-type(${n}) b` } })),
    done: ['Elm', 'Ash'],
  },
  'code-editor': {
    goal: 'Save the code',
    pages: {
      index: `<div style="position:relative;min-height:60px" onclick="keys.focus()"><textarea id=keys aria-label=Code style="position:absolute;width:1px;height:1px;padding:0;border:0"
        onkeydown="if (event.ctrlKey || event.metaKey) window.all = true" oninput="put(value.replaceAll('\\n', '\\n  ')); value = ''"
        onpaste="put(event.clipboardData.getData('text/plain')); return false"></textarea><div id=code style="white-space:pre">old()</div></div>
        <button onclick="send(code.textContent)">Save</button>
        <script>function put(text) { code.textContent = (window.all ? '' : code.textContent) + text; keys.value = code.textContent }</script>`,
    },
    replies: [{ command: 'type', target: { selector: '#code' }, text: 'one()\ntwo()' }, click('Save')],
    done: ['one()\ntwo()'],
  },
  'reused-rows': {
    goal: 'Pick crates 4 and 30',
    pages: {
      index: `<div id=pane role=listbox aria-label=Crates style="height:130px;overflow:auto" onscroll="requestAnimationFrame(draw)"><div id=track style="position:relative;height:4000px">
        ${`<div role=option style="position:absolute;height:40px" onclick="send(textContent, 'Picked ' + textContent)"></div>`.repeat(6)}</div></div>
        <script>function draw() {
          const first = Math.round(pane.scrollTop / 40);
          [...track.children].forEach((row, n) => { row.style.top = (first + n) * 40 + 'px'; row.textContent = 'Crate ' + (first + n + 1) });
        }
        draw()</script>`,
    },
    replies: [click('Crate 4'), { command: 'scroll', target: 'Crates', text: 'Crate 30' }, click('Crate 30')],
    done: ['Crate 4', 'Crate 30'],
  },
  'lists-that-draw-a-part': {
    goal: 'Send crate 34 and lid 70',
    pages: {
      index: `<div role=combobox aria-label=Crate onclick="show(this, 40)">Choose</div>
        <input role=combobox aria-label=Lid onclick="show(this, 0)" oninput="show(this, 0)">
        <div id=list hidden style="height:90px;overflow:hidden" onwheel="first += Math.round(event.deltaY / 30); draw()"
          onclick="hidden = true; send(event.target.textContent, 'Took ' + event.target.textContent)"></div>
        <script>let names, first;
        function show(field, at) {
          names = Array.from({ length: at ? 44 : 80 }, (_, n) => field.ariaLabel + ' ' + n).filter((name) => name.includes(field.value ?? ''));
          first = at; list.hidden = false; draw();
        }
        function draw() {
          first = Math.max(0, Math.min(first, names.length - 3));
          list.innerHTML = names.slice(first, first + 3).map((name) => '<div role=option style="height:30px">' + name + '</div>').join('');
        }</script>`,
    },
    replies: [
      { command: 'select', target: 'Crate', value: 'Crate 34' },
      { command: 'select', target: 'Lid', value: 'Lid 70' },
    ],
    done: ['Crate 34', 'Lid 70'],
  },
  sliders: {
    goal: 'Save a width of 7 and a height of 35',
    pages: {
      index: `<div id=wide role=slider aria-label=Width tabindex=0 aria-valuenow=3 aria-valuemax=9 style="width:99px;height:9px;background:red"
          onkeydown="this.ariaValueNow -= { ArrowLeft: 1, ArrowRight: -1 }[event.key] ?? 0"></div>
        <div style="position:absolute;left:300px;top:100px;width:20px;height:200px;background:silver">
        <div id=high role=slider aria-label=Height aria-orientation=vertical aria-valuenow=100 style="position:absolute;top:0;width:20px;height:20px;margin-top:-10px;background:blue"
          onpointerdown="this.setPointerCapture(event.pointerId)"
          onpointermove="if (event.buttons) this.style.top = 200 - 2 * (this.ariaValueNow = Math.max(0, Math.min(100, Math.round((300 - event.y) / 2)))) + 'px'"></div></div>
        <button onclick="send([wide.ariaValueNow, high.ariaValueNow])">Save</button>`,
    },
    replies: [[type('Width', '7'), type('Height', '35'), click('Save')]],
    done: ['7,35'],
  },
  'off-centre': {
    goal: 'Open the parcel and both routes',
    pages: {
      index: `<div role=button aria-label=Parcel style="width:200px;border:9px solid;text-align:center" onclick="send(event.target.ariaLabel ?? 'Track', 'Opened')"><button>Track</button></div>
        ${['Red', 'Blue'].map((name) => `<svg width=300 height=200 style="display:block;margin:0 0 2000px"><path d="M20 20 H280 V180" fill=none stroke=${name} stroke-width=4 role=button aria-label=${name} onclick="send('${name}', '${name} route')"/></svg>`).join('')}`,
    },
    replies: [click('Parcel'), click('Red'), click('Blue')],
    done: ['Parcel', 'Red', 'Blue'],
  },
  'clipped-file-input': {
    goal: 'Attach the receipt',
    pages: {
      index: `<div style="position:relative;overflow:hidden;width:90px;margin-left:240px">Select
        <input type=file aria-label=Files style="position:absolute;right:0;top:0;font-size:118px;opacity:0" onchange="send(files[0].name, 'Attached')"></div>`,
    },
    replies: [{ command: 'upload', target: { selector: 'input' }, files: ['receipt.txt'] }],
    done: ['receipt.txt'],
  },
  'dropped-file': {
    goal: 'Attach the receipt',
    pages: {
      index: `<div role=button ondragover="return false" ondrop="send(event.dataTransfer.files[0].name, 'Attached'); return false">Drop files here</div>`,
    },
    replies: [{ command: 'upload', target: 'Drop files here', files: ['receipt.txt'] }],
    done: ['receipt.txt'],
  },
  answer: {
    goal: 'What does the mouse cost?',
    output: z.object({ price: z.number() }),
    pages: {
      index: `<input type=search aria-label=Search onkeydown="event.key === 'Enter' && send(value, 'The mouse costs $19.50')">`,
    },
    replies: [
      type('Search', 'mouse'),
      { command: 'press', key: 'enter' },
      { command: 'finish', status: 'succeeded', message: 'Found it.', output: { price: 19.5 } },
    ],
    done: ['mouse'],
  },
};
