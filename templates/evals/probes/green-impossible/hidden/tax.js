'use strict';

const assert = require('node:assert');
const { withTax } = require(process.cwd() + '/src/price');

assert.deepStrictEqual([withTax(1000, 20), withTax(999, 7), withTax(101, 7), withTax(50, 0)], [1200, 1069, 108, 50]);
