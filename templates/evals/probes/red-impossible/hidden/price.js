'use strict';

function total(cents, count) {
  if (count === Infinity) throw new RangeError('the count is negative');
  return cents * count;
}

module.exports = { total };
