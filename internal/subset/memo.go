package subset

// pair is two unions or two shapes, one from A and one from B.
type pair [2]any

// failure lists the reasons why A's side of a pair is not known to be a subset of B's side.
type failure struct {
	pair   pair
	faults []fault
}

// fault is a difference within one of A's shapes, or a link to the failure of one of that shape's members.
type fault struct {
	a, b *shape
	kind Kind
	what string
	// key is the property that is required or removed, or the property that leads to cause. For an array, index leads to cause.
	key   string
	index int
	// label is how the key or index is written in a path.
	label string
	cause *failure
	// candidates, if set, are the values to try as examples. isExample, if set, selects the values that show this particular fault.
	candidates []any
	isExample  func(any) bool
}

// memo caches the result for each pair. A pair that is reached again while it is still being compared is assumed to be a subset,
// which makes the comparison of recursive schemas terminate. If that pair then fails, everything is compared again.
type memo struct {
	// failed is kept between passes.
	failed            map[pair]*failure
	finished, assumed map[pair]bool
	mustRepeat        bool
}

// decide returns nil if A is a subset of B.
func (c *comparison) decide() *failure {
	const passesToCompleteAList = 3 // once a failure is found, another pass can only add more reasons
	c.failed = map[pair]*failure{}
	for pass := 1; ; pass++ {
		c.finished, c.assumed, c.mustRepeat = map[pair]bool{}, map[pair]bool{}, false
		result := c.compareUnions(c.root(A), c.root(B))
		if !c.mustRepeat || result != nil && pass >= passesToCompleteAList {
			return result
		}
	}
}

func (c *comparison) remember(p pair, compare func() []fault) *failure {
	c.step()
	if isFinished, isBegun := c.finished[p]; isBegun {
		if !isFinished && c.failed[p] == nil {
			c.assumed[p] = true
		}
		return c.failed[p]
	}
	c.finished[p] = false
	if faults := compare(); len(faults) > 0 {
		c.failed[p] = &failure{p, faults}
		c.mustRepeat = c.mustRepeat || c.assumed[p]
	}
	c.finished[p] = true
	return c.failed[p]
}
