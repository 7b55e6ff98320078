// A program that launches a browser, reports its processes, and then waits to be killed.
import { Session } from '../../src/browser/session.ts';

const session = await Session.launch(JSON.parse(process.argv[2] ?? '{}'));
await session.page.setContent('<script>onbeforeunload = (event) => event.preventDefault()</script>');
await session.page.mouse.click(5, 5);
const cdp = await session.page.context().browser()?.newBrowserCDPSession();
const processes = (await cdp?.send('SystemInfo.getProcessInfo'))?.processInfo;
// Neither a page that objects to leaving nor one that is frozen may keep the browser alive.
await session.page.evaluate('void setTimeout(() => { for (;;); })');
console.log(JSON.stringify(processes));
