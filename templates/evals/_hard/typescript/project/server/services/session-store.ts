import type { Quote } from './supplier';

export interface Session {
  draft: { productId: number; quantity: number }[];
  lastQuote: Quote | null;
}

const LIFETIME_MS = 8 * 60 * 60 * 1000;

export function emptySession(): Session {
  return { draft: [], lastQuote: null };
}

export class SessionStore {
  private entries = new Map<string, { text: string; expires: number }>();

  async load(id: string): Promise<Session | undefined> {
    const entry = this.entries.get(id);
    return entry && entry.expires > Date.now() ? JSON.parse(entry.text) : undefined;
  }

  async save(id: string, session: Session): Promise<void> {
    this.entries.set(id, { text: JSON.stringify(session), expires: Date.now() + LIFETIME_MS });
  }
}
