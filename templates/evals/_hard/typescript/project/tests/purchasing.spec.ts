import { expect, test } from './fixtures';

test('a reordered product lands in the purchase draft', async ({ page }) => {
  await page.goto('/products/2');
  await page.getByLabel('Quantity').fill('6');
  await page.getByRole('button', { name: 'Reorder' }).click();
  await expect(page.getByRole('status')).toHaveText('Added to the draft');
  await expect(page.getByText('The supplier delivers in 12 days')).toBeVisible();

  await page.getByRole('link', { name: 'Purchase draft' }).click();
  await expect(page.getByRole('row', { name: 'Copper kettle' }).getByRole('cell').nth(1)).toHaveText('6');
});
