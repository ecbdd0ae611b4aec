import { expect, test } from './fixtures';

test('the order list says who placed each order', async ({ page }) => {
  await page.goto('/orders');
  await expect(page.getByRole('row', { name: 'HG-1001' })).toContainText('Ingrid Solberg');
  await expect(page.getByRole('row', { name: 'HG-1002' })).toContainText('Tomás Ferreira');
  await expect(page.getByRole('row', { name: 'HG-1004' })).toContainText('Amara Okafor');
});

test('an order shows its customer and total', async ({ page }) => {
  await page.goto('/orders/2');
  await expect(page.getByText('Tomás Ferreira, Porto')).toBeVisible();
  await expect(page.getByText('€39.00, paid')).toBeVisible();
});
