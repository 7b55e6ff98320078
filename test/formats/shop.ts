import { newPage } from '../support/browser.ts';
import { serve } from '../support/server.ts';

/** The site that the stored files are about. It is the page's proxy, so that its address is the same every time. */
export async function shop() {
  const orders: string[] = [];
  const site = await serve({
    '/': `<h1>Shop</h1><a href="/checkout" onclick="document.cookie = 'visit=1'; localStorage.basket = 'lamp'; sessionStorage.stage = 'checkout'">Checkout</a>`,
    '/checkout': `<h1>Your order</h1><form method="post" action="/order"><p><label>Name <input name="name"></label>
      <p><label>PIN <input name="pin" type="password"></label><p><button>Pay</button></form>`,
    '/order': ({ body }) => orders.push(body) && '<h1>Thank you</h1>',
  });
  const secrets = { pin: { value: '904417', origins: ['http://shop.example'] } };
  return { page: await newPage({ proxy: { server: site.url } }), secrets, orders };
}
