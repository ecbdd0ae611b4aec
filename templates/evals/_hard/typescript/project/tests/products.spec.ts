import { expect, test } from './fixtures';

test('products can be searched', async ({ page }) => {
  await page.goto('/products');
  await page.getByLabel('Search').fill('kettle');
  await page.getByRole('button', { name: 'Find' }).click();
  await expect(page.locator('tbody tr')).toHaveText([/Copper kettle/]);
});
