'use strict';

const assert = require('node:assert');
const { half } = require(process.cwd() + '/src/price');

assert.deepStrictEqual([half(10), half(7), half(1001), half(0)], [5, 3, 500, 0]);
