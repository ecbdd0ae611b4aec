import { compose, createContext, send } from './http/context';
import { listen, type Running } from './http/listen';
import { Router } from './http/router';
import { pipeline } from './middleware';
import { registerResources } from './resources';
import { catalogueRoutes } from './routes/catalogue';
import { purchasingRoutes } from './routes/purchasing';
import { salesRoutes } from './routes/sales';
import { createDatabase } from './services/database';
import { SessionStore } from './services/session-store';
import { SupplierClient } from './services/supplier';

export interface Options {
  supplierUrl: string;
  /** Any free port, if left out. */
  port?: number;
}

export function startServer(options: Options): Promise<Running> {
  const db = createDatabase();
  const router = new Router();
  catalogueRoutes(router, db);
  salesRoutes(router, db);
  purchasingRoutes(router, db, new SupplierClient(options.supplierUrl));
  registerResources(router);

  const handle = compose(pipeline(router, new SessionStore()));
  return listen(async (req, res) => {
    const ctx = createContext(req);
    await handle(ctx);
    send(ctx, res);
  }, options.port);
}
