import { h } from './lib/dom.js';
import { records } from './records.js';

const LISTS = ['orders', 'shipments', 'products', 'draft', 'records'];
const DETAILS = { orders: 'order', products: 'product' };

function moduleFor(section, id) {
  if (!section) return 'today';
  if (section in records) return `${section}/${id ? 'edit' : 'list'}`;
  return id ? DETAILS[section] : LISTS.find((name) => name === section);
}

async function start() {
  const [section, id] = location.pathname.split('/').filter(Boolean);
  const main = document.querySelector('main');
  const name = moduleFor(section, id);
  if (!name) return main.replaceChildren(h('h1', {}, 'Page not found'));
  const { render } = await import(`./pages/${name}.js`);
  main.replaceChildren(...(await render({ id, query: new URLSearchParams(location.search) })));
}

start().catch((error) => console.error(error));
