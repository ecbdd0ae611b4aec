import { api } from '../lib/api.js';
import { h, money } from '../lib/dom.js';
import { related } from '../lib/related.js';

export async function render({ id }) {
  const order = await api.get(`orders/${id}`);
  const customer = (await related('customers', [order], 'customerId')).get(order.customerId);
  return [
    h('h1', {}, `Order ${order.number}`),
    h('p', {}, `${customer.name}, ${customer.city}`),
    h('p', {}, `${money(order.total)}, ${order.status}`),
  ];
}
