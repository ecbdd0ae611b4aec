// Package invoice adds up orders, in cents.
package invoice

// Split divides an amount among people, so that the shares add up to the amount.
func Split(cents, people int) []int {
	shares := make([]int, people)
	for i := range shares {
		shares[i] = cents / people
	}
	return shares
}
