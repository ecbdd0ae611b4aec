import { listen, type Running } from '../http/listen';

const LEAD_DAYS: Record<string, number> = { 'MUG-01': 4, 'KET-02': 12, 'LMP-03': 9 };

/** The supplier's published figures: two quotes in three come from its cache. */
function serviceTime(): number {
  return Math.random() < 2 / 3 ? 0 : 2500 + Math.random() * 500;
}

/** Stands in for the wholesaler's quoting service, in development and in tests. */
export function startSupplierSandbox(): Promise<Running> {
  return listen((req, res) => {
    const sku = decodeURIComponent(req.url?.split('/').pop() ?? '');
    setTimeout(() => {
      res.setHeader('content-type', 'application/json');
      res.end(JSON.stringify({ sku, leadDays: LEAD_DAYS[sku] ?? 21 }));
    }, serviceTime());
  });
}
