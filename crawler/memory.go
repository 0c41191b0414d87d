package crawler

// A Memory is what one visit remembers for the next.
type Memory string
