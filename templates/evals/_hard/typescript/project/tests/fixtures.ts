import { test as base } from '@playwright/test';
import { startServer } from '../server/app';
import { startSupplierSandbox } from '../server/sandbox/supplier';

export const test = base.extend<object, { serverUrl: string }>({
  serverUrl: [
    async ({}, use) => {
      const supplier = await startSupplierSandbox();
      const server = await startServer({ supplierUrl: supplier.url });
      await use(server.url);
      await server.close();
      await supplier.close();
    },
    { scope: 'worker' },
  ],
  baseURL: ({ serverUrl }, use) => use(serverUrl),
});

export { expect } from '@playwright/test';
