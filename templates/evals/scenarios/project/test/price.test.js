'use strict';

const assert = require('node:assert');
const test = require('node:test');
const price = require('../src/price');

test('total multiplies', () => {
  assert.strictEqual(price.total(250, 3), 750);
});
