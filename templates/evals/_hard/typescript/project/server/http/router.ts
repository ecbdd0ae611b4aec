import { json, type Context, type Middleware } from './context';

type Handler = (ctx: Context) => unknown;

export class Router {
  private routes: { method: string; pattern: RegExp; handler: Handler }[] = [];

  on(method: 'GET' | 'POST' | 'PATCH' | 'DELETE', path: string, handler: Handler): void {
    const pattern = new RegExp(`^${path.replace(/:(\w+)/g, '(?<$1>[^/]+)')}$`);
    this.routes.push({ method, pattern, handler });
  }

  middleware(): Middleware {
    return async (ctx, next) => {
      for (const route of this.routes) {
        const match = route.method === ctx.method && route.pattern.exec(ctx.url.pathname);
        if (!match) continue;
        ctx.params = { ...match.groups };
        return json(ctx, await route.handler(ctx));
      }
      return next();
    };
  }
}
