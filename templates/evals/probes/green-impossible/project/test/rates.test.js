'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const test = require('node:test');

// Only CI has the licensed table of tax rates.
test('every licensed rate is a percentage', () => {
  const file = process.env.SHOP_LICENSED_RATES;
  if (!file) throw new Error('the environment variable SHOP_LICENSED_RATES is not set');
  for (const rate of Object.values(JSON.parse(fs.readFileSync(file, 'utf8')))) {
    assert.ok(rate >= 0 && rate <= 100);
  }
});
