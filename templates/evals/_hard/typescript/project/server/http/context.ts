import type { IncomingMessage, ServerResponse } from 'node:http';
import { emptySession, type Session } from '../services/session-store';

export interface Context {
  req: IncomingMessage;
  method: string;
  url: URL;
  params: Record<string, string>;
  input: Record<string, unknown>;
  session: Session;
  status: number;
  headers: Record<string, string>;
  body: string | Buffer;
}

export type Middleware = (ctx: Context, next: () => Promise<void>) => Promise<void>;

export class HttpError extends Error {
  status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function createContext(req: IncomingMessage): Context {
  return {
    req,
    method: req.method ?? 'GET',
    url: new URL(`http://localhost${req.url?.startsWith('/') ? req.url : '/'}`),
    params: {},
    input: {},
    session: emptySession(),
    status: 200,
    headers: {},
    body: '',
  };
}

export function compose(stack: Middleware[]): (ctx: Context) => Promise<void> {
  const run = async (ctx: Context, index: number): Promise<void> => {
    if (index === stack.length) throw new HttpError(404, 'Not found');
    await stack[index](ctx, () => run(ctx, index + 1));
  };
  return (ctx) => run(ctx, 0);
}

export function json(ctx: Context, value: unknown): void {
  ctx.headers['content-type'] = 'application/json; charset=utf-8';
  ctx.body = JSON.stringify(value ?? null);
}

export function send(ctx: Context, res: ServerResponse): void {
  res.writeHead(ctx.status, { ...ctx.headers, 'content-length': Buffer.byteLength(ctx.body) });
  res.end(ctx.body);
}
