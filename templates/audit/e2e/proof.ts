// Import test and expect from this file, and a test also proves that the page is clean:
// - A console error or an uncaught exception fails it, unless it is a known one.
// - An accessibility violation fails it, on the routes in PROOF_ROUTES (such as "/cart,/pay"), or else on any.
// - What axe cannot decide is listed in accessibility-review.md, in the output folder, for a person.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { expect, test as base } from '@playwright/test';

// The errors that were there before. Give each a link to its issue, and add none to get a test green.
const known: RegExp[] = [/\/favicon\.ico/];

// scan checks the page as it is now. It runs by itself at the end of a test; call it for a state on the way.
export const test = base.extend<{ scan: () => Promise<void> }>({
  scan: [
    async ({ page }, use, info) => {
      const errors: string[] = [];
      page.on('pageerror', (error) => errors.push(`uncaught: ${error.message}`));
      page.on('console', (message) => {
        if (message.type() === 'error') errors.push(`${message.text()} (${message.location().url})`);
      });
      const scan = async () => {
        const { pathname, protocol } = new URL(page.url());
        const changed = process.env.PROOF_ROUTES?.split(',').map((route) => route.trim()).filter(Boolean) ?? [];
        if (protocol === 'about:' || (changed.length > 0 && !changed.some((route) => `${pathname}/`.startsWith(`${route}/`)))) return;
        const { violations, incomplete } = await new AxeBuilder({ page }).withTags(['wcag2a', 'wcag2aa']).analyze();
        const lines = (results: typeof violations) =>
          results.map((result) => `${pathname}: ${result.id}: ${result.help}, at ${result.nodes.map((node) => node.target).join(', ')}`);
        mkdirSync(info.project.outputDir, { recursive: true });
        for (const line of lines(incomplete)) {
          appendFileSync(join(info.project.outputDir, 'accessibility-review.md'), `- [ ] ${line}\n`);
          info.annotations.push({ type: 'needs a person', description: line });
        }
        expect.soft(lines(violations), 'accessibility violations').toEqual([]);
      };
      await use(scan);
      if (info.status === 'passed' && !page.isClosed()) await scan();
      expect(errors.filter((error) => !known.some((pattern) => pattern.test(error))), 'new console errors').toEqual([]);
    },
    { auto: true },
  ],
});

export { expect };
