/** The site that the recordings in v1-recordings are about: as it was recorded, or with every figure `changed`. */
export function officePages(changed: boolean): Record<string, string> {
  const form = (html: string, more = '') => `<h1>Office</h1><form method="post" action="/sent" ${more}>${html}</form>`;
  const row = (name: string, price: string) =>
    `<tr><td>${name}<td>${price}<td><button name="tree" value="${name}">Buy</button>`;
  return {
    '/rent': form(`<p>Amount: ${changed ? '9,500.00' : '950.00'}</p><button name="rent" value="paid">Confirm</button>`),
    '/bill': form(
      '<button name="bill" value="paid">Pay</button>',
      `onsubmit="return confirm('Pay ${changed ? '4,900.00' : '49.00'} now?')"`,
    ),
    '/trees': form(`<table>${row('Ash', changed ? '120.00' : '12.00')}${row('Elm', '20.00')}</table>`),
    '/code': form(
      `<p>Your code is ${changed ? 'PQ-77' : 'KX-41'}</p><label>Code <input name="code"></label><button>Save</button>`,
    ),
    '/people': form(
      '<p><label>Age <input name="age"></label><p><label><input type="checkbox" name="minor">Minor</label><p><button>Save</button>',
    ),
  };
}
