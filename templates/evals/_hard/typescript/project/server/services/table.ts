import { HttpError } from '../http/context';

const RESERVED = new Set(['q', 'sort', 'page']);
const PAGE_SIZE = 50;

function field(row: object, name: string): string {
  return String((row as Record<string, unknown>)[name] ?? '');
}

export class Table<Row extends { id: number }> {
  private rows: Row[];
  private nextId: number;

  constructor(rows: Omit<Row, 'id'>[]) {
    this.rows = rows.map((row, index) => ({ id: index + 1, ...row }) as Row);
    this.nextId = rows.length + 1;
  }

  all(): Row[] {
    return [...this.rows];
  }

  /** `q` searches, `sort` orders (the first wins, and `-` reverses), and the rest filter. */
  list(query: URLSearchParams): { items: Row[]; total: number } {
    let rows = this.all();
    for (const name of new Set(query.keys())) {
      if (RESERVED.has(name)) continue;
      rows = rows.filter((row) => query.getAll(name).includes(field(row, name)));
    }
    const text = query.get('q')?.toLowerCase();
    if (text) rows = rows.filter((row) => Object.values(row).join(' ').toLowerCase().includes(text));
    for (const key of query.getAll('sort').reverse()) {
      const name = key.replace(/^-/, '');
      const sign = name === key ? 1 : -1;
      rows.sort((a, b) => sign * field(a, name).localeCompare(field(b, name), 'en', { numeric: true }));
    }
    const start = (Math.max(1, Number(query.get('page')) || 1) - 1) * PAGE_SIZE;
    return { items: rows.slice(start, start + PAGE_SIZE), total: rows.length };
  }

  get(id: unknown): Row {
    const row = this.rows.find((candidate) => candidate.id === Number(id));
    if (!row) throw new HttpError(404, 'No such record');
    return row;
  }

  insert(values: Omit<Row, 'id'>): Row {
    const row = { ...values, id: this.nextId++ } as Row;
    this.rows.push(row);
    return row;
  }

  update(id: unknown, values: Partial<Omit<Row, 'id'>>): Row {
    return Object.assign(this.get(id), values);
  }

  remove(id: unknown): void {
    this.rows.splice(this.rows.indexOf(this.get(id)), 1);
  }
}
