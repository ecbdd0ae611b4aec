import { HttpError, type Middleware } from '../http/context';

export const security: Middleware = async (ctx, next) => {
  ctx.headers['content-security-policy'] = "default-src 'self'; img-src 'self' data:";
  ctx.headers['x-content-type-options'] = 'nosniff';
  ctx.headers['referrer-policy'] = 'same-origin';
  const { origin, host } = ctx.req.headers;
  if (ctx.method !== 'GET' && origin && origin.replace(/^https?:\/\//, '') !== host) {
    throw new HttpError(403, 'Changes must come from this site');
  }
  await next();
};
