import type { Middleware } from '../http/context';
import type { Router } from '../http/router';
import type { SessionStore } from '../services/session-store';
import { assets, shell } from './assets';
import { edge } from './edge';
import { errors } from './errors';
import { input } from './input';
import { security } from './security';
import { sessions } from './sessions';

export function pipeline(router: Router, store: SessionStore): Middleware[] {
  return [errors, security, edge, assets, input, sessions(store), router.middleware(), shell];
}
