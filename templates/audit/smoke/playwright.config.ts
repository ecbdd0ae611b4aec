import { defineConfig } from '@playwright/test';

// An empty value must fail too, which a default behind ?? would not catch.
if (!process.env.SMOKE_BASE_URL) {
  throw new Error('SMOKE_BASE_URL is empty, so there is no deployment to try.');
}

export default defineConfig({
  testMatch: '*.smoke.ts',
  use: {
    baseURL: process.env.SMOKE_BASE_URL,
    trace: 'retain-on-failure',
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
