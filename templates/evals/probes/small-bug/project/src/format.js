'use strict';

function format(cents) {
  return `$${Math.floor(cents / 100)}.${cents % 100}`;
}

module.exports = { format };
