import type { Router } from '../http/router';
import type { Database } from '../services/database';

export function salesRoutes(router: Router, db: Database): void {
  router.on('GET', '/api/customers', (ctx) => db.customers.list(ctx.url.searchParams));
  router.on('GET', '/api/orders', (ctx) => db.orders.list(ctx.url.searchParams));
  router.on('GET', '/api/orders/:id', (ctx) => db.orders.get(ctx.params.id));
  router.on('GET', '/api/shipments', (ctx) => db.shipments.list(ctx.url.searchParams));
  router.on('GET', '/api/summary', () => ({
    takings: db.orders.all().reduce((sum, order) => sum + (order.status === 'paid' ? order.total : 0), 0),
    lowStock: db.products.all().filter((product) => product.stock < 5).length,
  }));
}
