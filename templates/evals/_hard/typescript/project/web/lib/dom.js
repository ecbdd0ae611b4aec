export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** `columns` maps each heading to a function from a row to its cell. */
export function table(rows, columns) {
  const cells = (row) => Object.values(columns).map((cell) => h('td', {}, cell(row)));
  return h(
    'table',
    {},
    h('thead', {}, h('tr', {}, ...Object.keys(columns).map((name) => h('th', {}, name)))),
    h('tbody', {}, ...rows.map((row) => h('tr', {}, ...cells(row)))),
  );
}

export function searchForm(query) {
  const box = h('input', { type: 'search', name: 'q', value: query.get('q') ?? '' });
  return h('form', {}, h('label', {}, 'Search ', box), h('button', {}, 'Find'));
}

export const money = (cents) => `€${(cents / 100).toFixed(2)}`;
