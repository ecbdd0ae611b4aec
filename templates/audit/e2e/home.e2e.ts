import { expect, test } from '@playwright/test';

test('the first page renders', async ({ page }) => {
  const response = await page.goto('/');
  expect(response?.status()).toBeLessThan(400);
  await expect(page.locator('body')).toContainText(/\S/, { useInnerText: true });
});
