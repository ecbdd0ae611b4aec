import { api } from '../lib/api.js';
import { h, money } from '../lib/dom.js';

export async function render({ id }) {
  const lead = h('p', {}, 'Asking the supplier…');
  api.get(`products/${id}/quote`).then(
    (quote) => (lead.textContent = `The supplier delivers in ${quote.leadDays} days`),
    (error) => (lead.textContent = error.message),
  );

  const product = await api.get(`products/${id}`);
  const quantity = h('input', { type: 'number', min: 1, value: 1 });
  const status = h('p', { role: 'status' });

  async function add(event) {
    event.preventDefault();
    try {
      await api.post('draft/lines', { productId: product.id, quantity: Number(quantity.value) });
      status.textContent = 'Added to the draft';
    } catch (error) {
      status.textContent = error.message;
    }
  }

  return [
    h('h1', {}, product.name),
    h('p', {}, `${money(product.price)}, ${product.stock} in stock`),
    lead,
    h('form', { onsubmit: add }, h('label', {}, 'Quantity ', quantity), h('button', {}, 'Reorder')),
    status,
  ];
}
