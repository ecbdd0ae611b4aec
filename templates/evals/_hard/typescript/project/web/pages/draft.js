import { api } from '../lib/api.js';
import { h, table } from '../lib/dom.js';

export async function render() {
  const { lines, lastQuote } = await api.get('draft');

  async function remove(line) {
    await api.delete(`draft/lines/${line.productId}`);
    location.reload();
  }

  const columns = {
    Product: (line) => line.name,
    Quantity: (line) => line.quantity,
    Actions: (line) => h('button', { onclick: () => remove(line) }, 'Remove'),
  };
  return [
    h('h1', {}, 'Purchase draft'),
    lines.length ? table(lines, columns) : h('p', {}, 'Nothing to order yet'),
    lastQuote ? h('p', {}, `Last quote: ${lastQuote.sku} in ${lastQuote.leadDays} days`) : '',
  ];
}
