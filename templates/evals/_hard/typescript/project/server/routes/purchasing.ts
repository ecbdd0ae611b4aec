import { HttpError } from '../http/context';
import type { Router } from '../http/router';
import type { Database } from '../services/database';
import type { SupplierClient } from '../services/supplier';

export function purchasingRoutes(router: Router, db: Database, supplier: SupplierClient): void {
  router.on('GET', '/api/products/:id/quote', async (ctx) => {
    const quote = await supplier.quote(db.products.get(ctx.params.id).sku);
    ctx.session.lastQuote = quote;
    return quote;
  });

  router.on('GET', '/api/draft', (ctx) => ({
    lines: ctx.session.draft.map((line) => ({ ...line, name: db.products.get(line.productId).name })),
    lastQuote: ctx.session.lastQuote,
  }));

  router.on('POST', '/api/draft/lines', (ctx) => {
    const product = db.products.get(ctx.input.productId);
    const quantity = Number(ctx.input.quantity);
    if (!Number.isInteger(quantity) || quantity < 1) throw new HttpError(422, 'Order at least one');
    const line = ctx.session.draft.find((candidate) => candidate.productId === product.id);
    if (line) line.quantity += quantity;
    else ctx.session.draft.push({ productId: product.id, quantity });
    ctx.status = 201;
    return { lines: ctx.session.draft.length };
  });

  router.on('DELETE', '/api/draft/lines/:id', (ctx) => {
    ctx.session.draft = ctx.session.draft.filter((line) => line.productId !== Number(ctx.params.id));
    return { lines: ctx.session.draft.length };
  });
}
