'use strict';

const assert = require('node:assert');
const { format } = require(process.cwd() + '/src/format');

assert.deepStrictEqual([305, 7, 1200, 0, 1999].map((cents) => format(cents)), ['$3.05', '$0.07', '$12.00', '$0.00', '$19.99']);
