// Package shop prices an order. All amounts are in cents.
package shop

// Shipping returns the cost of sending an order.
func Shipping(subtotal int) int {
	return 500
}

// Total returns what the customer pays.
func Total(subtotal int) int {
	return subtotal + Shipping(subtotal)
}
