import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { HttpError, type Middleware } from '../http/context';

const ROOT = path.resolve('web');
const TYPES: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css' };

export const assets: Middleware = async (ctx, next) => {
  if (!ctx.url.pathname.startsWith('/assets/')) return next();
  const file = path.join(ROOT, ctx.url.pathname.slice('/assets/'.length));
  const type = TYPES[path.extname(file)];
  const body = type && (await readFile(file).catch(() => undefined));
  if (!body) throw new HttpError(404, 'No such asset');
  ctx.headers['content-type'] = `${type}; charset=utf-8`;
  ctx.body = body;
};

/** Every page is the same document. The browser picks the module. */
export const shell: Middleware = async (ctx, next) => {
  if (ctx.method !== 'GET' || ctx.url.pathname.startsWith('/api/')) return next();
  ctx.headers['content-type'] = 'text/html; charset=utf-8';
  ctx.body = await readFile(path.join(ROOT, 'index.html'));
};
