import { Table } from './table';

export type Product = { id: number; sku: string; name: string; price: number; stock: number };
export type Customer = { id: number; name: string; city: string };
export type Order = { id: number; number: string; customerId: number; total: number; status: string };
export type Shipment = { id: number; tracking: string; carrier: string; status: string };
export type Database = ReturnType<typeof createDatabase>;

export function createDatabase() {
  return {
    products: new Table<Product>([
      { sku: 'MUG-01', name: 'Enamel mug', price: 1200, stock: 3 },
      { sku: 'KET-02', name: 'Copper kettle', price: 6450, stock: 0 },
      { sku: 'LMP-03', name: 'Storm lamp', price: 3900, stock: 18 },
      { sku: 'BLK-04', name: 'Wool blanket', price: 8900, stock: 7 },
    ]),
    customers: new Table<Customer>([
      { name: 'Ingrid Solberg', city: 'Bergen' },
      { name: 'Tomás Ferreira', city: 'Porto' },
      { name: 'Amara Okafor', city: 'Leeds' },
    ]),
    orders: new Table<Order>([
      { number: 'HG-1001', customerId: 1, total: 7650, status: 'paid' },
      { number: 'HG-1002', customerId: 2, total: 3900, status: 'paid' },
      { number: 'HG-1003', customerId: 1, total: 1200, status: 'refunded' },
      { number: 'HG-1004', customerId: 3, total: 17800, status: 'pending' },
    ]),
    shipments: new Table<Shipment>([
      { tracking: 'NP-5501', carrier: 'Nordpost', status: 'delivered' },
      { tracking: 'NP-5502', carrier: 'Nordpost', status: 'delayed' },
      { tracking: 'SW-7710', carrier: 'Swiftline', status: 'packed' },
      { tracking: 'SW-7711', carrier: 'Swiftline', status: 'returned' },
      { tracking: 'NP-5503', carrier: 'Nordpost', status: 'packed' },
    ]),
  };
}
