import { existsSync } from 'node:fs';
import path from 'node:path';
import { defineConfig } from '@playwright/test';

const chromium = (process.env.PATH ?? '')
  .split(path.delimiter)
  .map((dir) => path.join(dir, 'chromium'))
  .find((file) => existsSync(file));

export default defineConfig({
  testDir: 'tests',
  workers: 1,
  timeout: 30_000,
  expect: { timeout: 6_000 },
  reporter: 'list',
  use: {
    trace: 'retain-on-failure',
    launchOptions: {
      executablePath: chromium,
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--no-first-run',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    },
  },
});
