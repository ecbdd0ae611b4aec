import { randomUUID } from 'node:crypto';
import type { Middleware } from '../http/context';
import { emptySession, type SessionStore } from '../services/session-store';

const COOKIE = /(?:^|;\s*)harbour=([\w-]+)/;

export function sessions(store: SessionStore): Middleware {
  return async (ctx, next) => {
    const id = COOKIE.exec(ctx.req.headers.cookie ?? '')?.[1] ?? randomUUID();
    ctx.session = (await store.load(id)) ?? emptySession();
    const before: Record<string, unknown> = structuredClone({ ...ctx.session });
    await next();
    const changed = Object.entries(ctx.session).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]),
    );
    const latest = (await store.load(id)) ?? emptySession();
    // Saving also renews the expiry, so that staff who are at work stay signed in.
    await store.save(id, { ...latest, ...Object.fromEntries(changed) });
    ctx.headers['set-cookie'] = `harbour=${id}; Path=/; HttpOnly; SameSite=Lax`;
  };
}
