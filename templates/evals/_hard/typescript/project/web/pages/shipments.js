import { api } from '../lib/api.js';
import { h, table } from '../lib/dom.js';

const STATUSES = ['packed', 'delayed', 'delivered', 'returned'];

export async function render({ query }) {
  const { items } = await api.get('shipments', query);
  const boxes = STATUSES.map((value) => {
    const checked = query.getAll('status').includes(value);
    return h('label', {}, h('input', { type: 'checkbox', name: 'status', value, checked }), ` ${value}`);
  });
  return [
    h('h1', {}, 'Shipments'),
    h('form', {}, ...boxes, h('button', {}, 'Filter')),
    table(items, {
      Tracking: (shipment) => shipment.tracking,
      Carrier: (shipment) => shipment.carrier,
      Status: (shipment) => shipment.status,
    }),
  ];
}
