import { api } from '../lib/api.js';
import { h, money } from '../lib/dom.js';

export async function render() {
  const summary = await api.get('summary');
  return [
    h('h1', {}, 'Today'),
    h('p', {}, `Takings: ${money(summary.takings)}`),
    h('p', {}, h('a', { href: '/products?sort=stock' }, `${summary.lowStock} products are running low`)),
  ];
}
