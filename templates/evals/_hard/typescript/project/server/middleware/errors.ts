import { HttpError, json, type Middleware } from '../http/context';

export const errors: Middleware = async (ctx, next) => {
  try {
    await next();
  } catch (error) {
    const known = error instanceof HttpError;
    if (!known) console.error(error);
    ctx.status = known ? error.status : 500;
    json(ctx, { error: known ? error.message : 'Something went wrong' });
  }
};
