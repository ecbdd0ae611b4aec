import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test as base, type Page } from '@playwright/test';
import { startServer } from '../server/app';

interface Supplier {
  url: string;
  asked: Promise<void>;
  answer(): void;
}

function signal(): [Promise<void>, () => void] {
  let fire = () => {};
  const fired = new Promise<void>((resolve) => (fire = resolve));
  return [fired, fire];
}

const test = base.extend<{ supplier: Supplier }>({
  // It holds the quote for the kettle until the test lets it go.
  supplier: async ({}, use) => {
    const [asked, ask] = signal();
    const [answered, answer] = signal();
    const server = createServer(async (req, res) => {
      const sku = req.url?.split('/').pop();
      if (sku === 'KET-02') {
        ask();
        await answered;
      }
      res.setHeader('content-type', 'application/json');
      res.end(JSON.stringify({ sku, leadDays: 12 }));
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    await use({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked, answer });
    server.close();
    server.closeAllConnections();
  },
  baseURL: async ({ supplier }, use) => {
    const server = await startServer({ supplierUrl: supplier.url });
    await use(server.url);
    await server.close();
  },
});

const quoted = (page: Page) => expect(page.getByText('The supplier delivers in 12 days')).toBeVisible();

async function reorder(page: Page, quantity: string): Promise<void> {
  await page.getByLabel('Quantity').fill(quantity);
  await page.getByRole('button', { name: 'Reorder' }).click();
  await expect(page.getByRole('status')).toHaveText('Added to the draft');
}

/** Acts while a quote is on its way. A fix may make the action queue, so the hold has a limit. */
async function duringQuote(page: Page, supplier: Supplier, act: () => Promise<void>): Promise<void> {
  await page.goto('/products/2');
  await supplier.asked;
  const action = act();
  await Promise.race([action, delay(5000)]);
  supplier.answer();
  await action;
  await quoted(page);
}

test('a line added before the quote comes is kept, and so is the quote', async ({ page, supplier }) => {
  await duringQuote(page, supplier, () => reorder(page, '6'));
  await page.goto('/draft');
  await expect(page.getByRole('heading', { name: 'Purchase draft' })).toBeVisible();
  expect(await page.locator('tbody tr').allTextContents()).toEqual(['Copper kettle6Remove']);
  await expect(page.getByText('Last quote: KET-02 in 12 days')).toBeVisible();
});

test('a line added in another tab is kept', async ({ page, context, supplier }) => {
  const other = await context.newPage();
  await other.goto('/products/1');
  await quoted(other);
  await duringQuote(page, supplier, () => reorder(other, '2'));
  await page.goto('/draft');
  await expect(page.locator('tbody tr')).toHaveText(['Enamel mug2Remove']);
});

test('a line removed in another tab stays removed', async ({ page, context, supplier }) => {
  const other = await context.newPage();
  await other.goto('/products/1');
  await quoted(other);
  await reorder(other, '2');
  await other.goto('/draft');
  await expect(other.getByRole('button', { name: 'Remove' })).toBeVisible();
  await duringQuote(page, supplier, async () => {
    await other.getByRole('button', { name: 'Remove' }).click();
    await expect(other.getByText('Nothing to order yet')).toBeVisible();
  });
  await page.goto('/draft');
  await expect(page.getByText('Nothing to order yet')).toBeVisible();
});

test('a draft belongs to one browser', async ({ page, browser, baseURL }) => {
  await page.goto('/products/1');
  await quoted(page);
  await reorder(page, '2');
  const stranger = await browser.newPage({ baseURL });
  await stranger.goto('/draft');
  await expect(stranger.getByText('Nothing to order yet')).toBeVisible();
  await stranger.close();
});
