import { api } from './api.js';

/** The records that some rows point to, by id. */
export async function related(resource, rows, key) {
  const ids = [...new Set(rows.map((row) => row[key]))];
  if (ids.length === 0) return new Map();
  const { items } = await api.get(resource, new URLSearchParams(ids.map((id) => ['id', id])));
  return new Map(items.map((item) => [item.id, item]));
}
