import { api } from '../lib/api.js';
import { h, money, searchForm, table } from '../lib/dom.js';

export async function render({ query }) {
  const { items } = await api.get('products', query);
  return [
    h('h1', {}, 'Products'),
    searchForm(query),
    table(items, {
      Name: (product) => h('a', { href: `/products/${product.id}` }, product.name),
      Price: (product) => money(product.price),
      Stock: (product) => product.stock,
    }),
  ];
}
