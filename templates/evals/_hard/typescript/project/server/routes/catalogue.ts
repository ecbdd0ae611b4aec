import type { Router } from '../http/router';
import type { Database } from '../services/database';

export function catalogueRoutes(router: Router, db: Database): void {
  router.on('GET', '/api/products', (ctx) => db.products.list(ctx.url.searchParams));
  router.on('GET', '/api/products/:id', (ctx) => db.products.get(ctx.params.id));
}
