import { api } from '../lib/api.js';
import { h, money, searchForm, table } from '../lib/dom.js';
import { related } from '../lib/related.js';

export async function render({ query }) {
  const { items } = await api.get('orders', query);
  const customers = await related('customers', items, 'customerId');
  return [
    h('h1', {}, 'Orders'),
    searchForm(query),
    table(items, {
      Number: (order) => h('a', { href: `/orders/${order.id}` }, order.number),
      Customer: (order) => customers.get(order.customerId).name,
      Total: (order) => money(order.total),
      Status: (order) => order.status,
    }),
  ];
}
