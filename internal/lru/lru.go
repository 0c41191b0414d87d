// Package lru is a map of bounded size that forgets the least recently used key.
package lru

// A Cache is not safe for concurrent use.
type Cache[K comparable, V any] struct {
	limit int
	nodes map[K]*node[K, V]
	ring  node[K, V] // ring.next is the newest, ring.prev the oldest
}

type node[K comparable, V any] struct {
	key        K
	value      V
	prev, next *node[K, V]
}

// New returns a cache that holds at most limit keys.
func New[K comparable, V any](limit int) *Cache[K, V] {
	c := &Cache[K, V]{limit: limit, nodes: map[K]*node[K, V]{}}
	c.ring.prev, c.ring.next = &c.ring, &c.ring
	return c
}

// Get returns the value of key and counts that as a use.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	n, ok := c.nodes[key]
	if !ok {
		return value, false
	}
	n.unlink()
	c.pushNewest(n)
	return n.value, true
}

// Put sets the value of key.
func (c *Cache[K, V]) Put(key K, value V) {
	if old, ok := c.nodes[key]; ok {
		old.unlink()
	}
	n := &node[K, V]{key: key, value: value}
	c.nodes[key] = n
	c.pushNewest(n)
	if len(c.nodes) > c.limit {
		oldest := c.ring.prev
		oldest.unlink()
		delete(c.nodes, oldest.key)
	}
}

func (c *Cache[K, V]) pushNewest(n *node[K, V]) {
	n.prev, n.next = &c.ring, c.ring.next
	n.prev.next, n.next.prev = n, n
}

func (n *node[K, V]) unlink() { n.prev.next, n.next.prev = n.next, n.prev }
