import { expect, test as base } from '@playwright/test';
import { startServer } from '../server/app';

const test = base.extend({
  baseURL: async ({}, use) => {
    // No page here asks for a quote.
    const server = await startServer({ supplierUrl: '' });
    await use(server.url);
    await server.close();
  },
});

test('the order list names every customer', async ({ page }) => {
  await page.goto('/orders');
  await expect(page.locator('tbody tr')).toHaveText([
    /HG-1001.*Ingrid Solberg/,
    /HG-1002.*Tomás Ferreira/,
    /HG-1003.*Ingrid Solberg/,
    /HG-1004.*Amara Okafor/,
  ]);
});

test('shipments can be filtered by two statuses', async ({ page }) => {
  await page.goto('/shipments');
  await page.getByLabel('packed').check();
  await page.getByLabel('delayed').check();
  await page.getByRole('button', { name: 'Filter' }).click();
  await expect(page.locator('tbody tr')).toHaveText([/NP-5502/, /SW-7710/, /NP-5503/]);
  await expect(page.getByLabel('packed')).toBeChecked();
  await expect(page.getByLabel('delayed')).toBeChecked();
});

test('a link from a mailing is tidied, and keeps its filters and their order', async ({ page }) => {
  await page.goto('/shipments/?utm_source=mail&status=packed&sort=status&q=&status=delayed&sort=-id');
  await expect(page.locator('tbody tr')).toHaveText([/NP-5502/, /NP-5503/, /SW-7710/]);
  const url = new URL(page.url());
  expect(url.pathname).toBe('/shipments');
  expect(url.searchParams.has('utm_source')).toBe(false);
});

test('the API takes a filter twice', async ({ request }) => {
  const response = await request.get('/api/products?sku=MUG-01&sku=LMP-03');
  expect((await response.json()).total).toBe(2);
});
