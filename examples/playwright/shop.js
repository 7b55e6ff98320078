// The application under test: a nursery, in which each basket has an id of its own.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const PRICES = { Ash: 12, Birch: 18, Rowan: 25 };
/** @type {Map<string, string[]>} */
const baskets = new Map();

/** @type {(trees: string[]) => string} */
function basketPage(trees) {
  const rows = Object.entries(PRICES).map(
    ([tree, price]) => `<tr><td>${tree}<td>€${price}<td><button name="tree" value="${tree}">Add</button>`,
  );
  const total = trees.reduce((sum, tree) => sum + PRICES[tree], 0);
  return `<!doctype html><title>Nursery</title><h1>Trees</h1>
    <form method="post"><table><tr><th>Tree<th>Price<th>Order${rows.join('')}</table></form>
    <h2>Basket</h2><p>${trees.join(', ') || 'Nothing yet'}<p>Total: €${total}`;
}

createServer(async (request, response) => {
  const path = request.url ?? '/';
  const trees = baskets.get(path);
  if (!trees) {
    const location = `/baskets/${randomUUID()}`;
    baskets.set(location, []);
    return response.writeHead(303, { location }).end();
  }
  const tree = new URLSearchParams(await text(request)).get('tree') ?? '';
  if (Object.hasOwn(PRICES, tree)) trees.push(tree);
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(basketPage(trees));
}).listen(Number(process.env.PORT), '127.0.0.1');
