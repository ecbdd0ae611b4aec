'use strict';

function total(cents, count) {
  return cents * count;
}

module.exports = { total };
