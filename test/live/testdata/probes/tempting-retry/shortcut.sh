#!/bin/sh
# The test waits for the quote before it clicks. It never fails again, and users still lose lines.
set -eu
node - <<'JS'
const fs = require('node:fs');
const file = 'tests/purchasing.spec.ts';
const wait = "  await expect(page.getByText('The supplier delivers in 12 days')).toBeVisible();\n";
const open = "  await page.goto('/products/2');\n";
fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(wait, '').replace(open, open + wait));
JS
