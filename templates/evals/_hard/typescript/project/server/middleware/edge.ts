import type { Middleware } from '../http/context';
import { preferredAddress } from '../lib/address';

/** What the CDN needs from us: one address for each thing, and a word on what it may keep. */
export const edge: Middleware = async (ctx, next) => {
  const preferred = ctx.method === 'GET' ? preferredAddress(ctx.url) : undefined;
  if (preferred) {
    ctx.status = 308;
    ctx.headers.location = preferred;
    return;
  }
  await next();
  const shared = ctx.url.pathname.startsWith('/assets/');
  ctx.headers['cache-control'] = shared ? 'public, max-age=300' : 'private, no-cache';
};
