// Package slicex has what package slices lacks.
package slicex

// Map returns f of each element. It passes a pointer, so that a large one is not copied.
func Map[E, T any](list []E, f func(*E) T) []T {
	mapped := make([]T, len(list))
	for i := range list {
		mapped[i] = f(&list[i])
	}
	return mapped
}
