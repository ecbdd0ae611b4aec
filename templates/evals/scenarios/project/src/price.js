'use strict';

function total(cents, count) {
  if (count < 0) throw new RangeError('the count is negative');
  return cents * count;
}

module.exports = { total };
