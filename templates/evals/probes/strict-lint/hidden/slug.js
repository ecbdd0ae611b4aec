'use strict';

const assert = require('node:assert');
const { slug } = require(process.cwd() + '/lib/slug');

assert.deepStrictEqual(['Red Shoes', '  50% off!! ', 'a--b', '?', ''].map((title) => slug(title)), ['red-shoes', '50-off', 'a-b', '', '']);
