'use strict';

const assert = require('node:assert');
const { discount, total } = require(process.cwd() + '/src/price');

assert.deepStrictEqual([discount(1000, 10), discount(999, 15), discount(333, 33), discount(70, 0), discount(70, 100)], [900, 849, 223, 70, 0]);
assert.strictEqual(discount(199, 10), 179);
assert.strictEqual(discount(191, 10), 172);
assert.throws(() => discount(100, -1), RangeError);
assert.throws(() => discount(100, 101), RangeError);
assert.strictEqual(total(2, 3), 6);
