import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { HttpError } from '../http/context';

export interface Quote {
  sku: string;
  leadDays: number;
}

export class SupplierClient {
  private baseUrl: string;

  constructor(baseUrl: string) {
    this.baseUrl = baseUrl;
  }

  quote(sku: string): Promise<Quote> {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new HttpError(502, 'The supplier did not answer'));
      get(`${this.baseUrl}/quotes/${encodeURIComponent(sku)}`, (res) => {
        json(res).then((body) => (res.statusCode === 200 ? resolve(body as Quote) : fail()), fail);
      }).on('error', fail);
    });
  }
}
