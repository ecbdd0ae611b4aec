import { HttpError, type Middleware } from '../http/context';

const LIMIT = 64 * 1024;

export const input: Middleware = async (ctx, next) => {
  if (ctx.method === 'POST' || ctx.method === 'PATCH') {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of ctx.req) {
      size += chunk.length;
      if (size > LIMIT) throw new HttpError(413, 'The request is too large');
      chunks.push(chunk);
    }
    try {
      ctx.input = { ...JSON.parse(Buffer.concat(chunks).toString() || '{}') };
    } catch {
      throw new HttpError(400, 'The request is not JSON');
    }
  }
  await next();
};
