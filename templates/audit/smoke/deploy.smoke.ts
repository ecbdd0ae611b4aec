import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@playwright/test';

test('the critical routes render', async ({ page }, info) => {
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(`${page.url()} threw: ${error.message}`));
  page.on('response', (response) => {
    if (response.status() >= 500) faults.push(`${response.url()} answered ${response.status()}`);
  });
  for (const route of readFileSync(join(dirname(info.file), 'routes.txt'), 'utf8').split(/\s+/).filter(Boolean)) {
    await test.step(route, async () => {
      const response = await page.goto(route);
      expect(response?.status()).toBeLessThan(400);
      await expect(page.locator('body')).toContainText(/\S/, { useInnerText: true });
    });
  }
  expect(faults).toEqual([]);
});
