import { expect, test } from './fixtures';

test('the start page shows the takings', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByText('Takings: €115.50')).toBeVisible();
});

test('a warehouse can be renamed', async ({ page }) => {
  await page.goto('/warehouses/1');
  await page.getByLabel('Name', { exact: true }).fill('Quayside');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('link', { name: 'Quayside' })).toBeVisible();
});
