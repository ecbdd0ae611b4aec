'use strict';

const assert = require('node:assert');
const test = require('node:test');
const { format } = require('../src/format');

test('dollars and cents', () => {
  assert.strictEqual(format(1250), '$12.50');
});
