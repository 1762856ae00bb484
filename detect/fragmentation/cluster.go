package fragmentation

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"unicode"

	"audit/detect"
	"audit/detect/index"
	"audit/internal/lang/imports"
)

// cluster is a host with its satellites, and with theirs.
type cluster struct {
	limits
	host       *index.File
	satellites []satellite // each after its consumer
	edges      []detect.Edge
	chain      []*index.File // the longest run of forwarders, with the file before and after it
	lines      int           // of the merged file
}

type satellite struct {
	*index.File
	consumer *index.File
	keep     string // why it stays apart; empty if it can be merged
}

// satellitesOf maps the satellites of a file to the reason for which each stays apart, if any.
func (g *graph) satellitesOf(consumer *index.File) map[*index.File]string {
	satellites, known := g.satellites[consumer]
	if known {
		return satellites
	}
	satellites = map[*index.File]string{}
	for _, f := range g.linksOf(consumer).uses {
		if only, tested := g.consumerOf(f); only == consumer && !g.heads(f, consumer) {
			satellites[f] = g.reasonToKeep(f, consumer, tested)
		}
	}
	if slices.Contains(slices.Collect(maps.Values(satellites)), "") {
		g.keepSiblings(consumer, satellites)
	}
	g.satellites[consumer] = satellites
	return satellites
}

// heads reports whether f is the host of its own consumer, a helper that only
// refers back to it, as for a type.
func (g *graph) heads(f, consumer *index.File) bool {
	only, _ := g.consumerOf(consumer)
	return only == f && len(g.linksOf(f).uses) > len(g.linksOf(consumer).uses)
}

// mergesInto returns the file that could absorb f, or nil.
func (g *graph) mergesInto(f *index.File) *index.File {
	consumer, _ := g.consumerOf(f)
	if consumer == nil || !g.audits(consumer) {
		return nil
	}
	if keep, ok := g.satellitesOf(consumer)[f]; !ok || keep != "" {
		return nil
	}
	return consumer
}

// hostsOf returns the hosts of the clusters that the files are in or would head.
// Files that only use each other, in a ring, have none.
func (g *graph) hostsOf(files []*index.File) []*index.File {
	var hosts []*index.File
	seen := map[*index.File]bool{}
	for _, f := range files {
		for f != nil && !seen[f] && g.ctx.Err() == nil && g.audits(f) {
			seen[f] = true
			next := g.mergesInto(f)
			if next == nil {
				hosts = append(hosts, f)
			}
			f = next
		}
	}
	return sortedFiles(hosts)
}

// clusterAt returns the cluster that host heads. It is nil with fewer than two
// satellites, since one small helper is good design.
func (g *graph) clusterAt(host *index.File) *cluster {
	c := &cluster{limits: g.limitsAt(host), host: host}
	for queue := []*index.File{host}; len(queue) > 0; queue = queue[1:] {
		satellites := g.satellitesOf(queue[0])
		for _, f := range sortedFiles(slices.Collect(maps.Keys(satellites))) {
			if f == host {
				continue
			}
			c.satellites = append(c.satellites, satellite{f, queue[0], satellites[f]})
			if satellites[f] == "" {
				queue = append(queue, f)
			}
		}
	}
	if len(c.satellites) < 2 {
		return nil
	}
	c.fit()
	g.trace(c)
	return c
}

// fit takes satellites into the merged file while there is room, the nearest and smallest first.
func (c *cluster) fit() {
	depth := map[*index.File]int{}
	for _, s := range c.satellites {
		depth[s.File] = depth[s.consumer] + 1
	}
	slices.SortStableFunc(c.satellites, func(a, b satellite) int {
		return cmp.Or(depth[a.File]-depth[b.File], summary.Of(a.File).Body-summary.Of(b.File).Body)
	})
	c.lines = summary.Of(c.host).Lines
	merged := map[*index.File]bool{c.host: true}
	for i, s := range c.satellites {
		switch body := summary.Of(s.File).Body; {
		case s.keep != "":
		case !merged[s.consumer] || c.lines+body > c.merged:
			c.satellites[i].keep = noRoom
		default:
			c.lines += body
			merged[s.File] = true
		}
	}
	c.leaveIfCrowded()
}

// leaveIfCrowded leaves all the satellites apart if the merged file runs out of room
// before it holds two thirds of those that size alone decides: which ones fit is then chance.
func (c *cluster) leaveIfCrowded() {
	kept := map[string]int{} // by reason
	for _, s := range c.satellites {
		kept[s.keep]++
	}
	if kept[noRoom] == 0 || 2*(kept[noRoom]+kept[substantial]) < len(c.merging()) {
		return
	}
	c.lines = summary.Of(c.host).Lines
	for i, s := range c.satellites {
		c.satellites[i].keep = cmp.Or(s.keep, onePerPart)
	}
}

// trace finds the cluster's imports, and its longest pass-through chain.
func (g *graph) trace(c *cluster) {
	members := map[*index.File]bool{c.host: true}
	from := map[*index.File]*index.File{}
	for _, s := range c.satellites {
		members[s.File], from[s.File] = true, s.consumer
	}
	// A consumer may reach a satellite through a barrel in the cluster.
	for _, s := range c.satellites {
		for _, f := range g.node(s.File).imported {
			if from[f] == s.consumer && f != s.File && !slices.Contains(g.node(s.consumer).imported, f) {
				from[f] = s.File
			}
		}
	}
	merging := setOf(c.merging())
	for _, s := range c.satellites {
		c.edges = append(c.edges, detect.Edge{From: from[s.File].Path, To: s.Path})
		if chain := chainTo(s.File, from, merging); merging[s.File] && len(chain) > max(len(c.chain), 2) {
			c.chain = chain
		}
	}
}

// chainTo returns the forwarders through which f is reached, between the file that calls the first and f.
func chainTo(f *index.File, from map[*index.File]*index.File, merging map[*index.File]bool) []*index.File {
	const longest = 32
	chain := []*index.File{f}
	for f = from[f]; merging[f] && summary.Of(f).Traits&imports.Forwards != 0 && !isBarrel(f) && len(chain) < longest; f = from[f] {
		chain = append(chain, f)
	}
	chain = append(chain, f)
	slices.Reverse(chain)
	return chain
}

// isBarrel reports whether f is the customary index that only lists its folder.
func isBarrel(f *index.File) bool {
	return isIndex(f) && isData(f) && summary.Of(f).Body <= 1
}

// merging returns the satellites that the merged file would take in.
func (c *cluster) merging() (files []*index.File) {
	for _, s := range c.satellites {
		if s.keep == "" {
			files = append(files, s.File)
		}
	}
	return files
}

// fragments counts the merging satellites, but for barrels, which go with their folder.
func (c *cluster) fragments() int { return len(slices.DeleteFunc(c.merging(), isBarrel)) }

func (c *cluster) actionable() bool { return c.fragments() >= c.several || len(c.chain) > 0 }

// score is the number of files that should go.
func (c *cluster) score() int {
	if !c.actionable() {
		return 0
	}
	return c.fragments()
}

// shown returns the files that the finding is about, the host first.
func (c *cluster) shown() []*index.File {
	files := []*index.File{c.host}
	if c.actionable() {
		return append(files, c.merging()...)
	}
	for _, s := range c.satellites {
		files = append(files, s.File)
	}
	return files
}

func (c *cluster) seed() detect.Seed {
	seed := detect.Seed{
		Key: c.host.Path, Score: c.score(), Case: c,
		Metrics: map[string]int{"satellites": len(c.satellites), "mergeable": len(c.merging()), "mergedLines": c.lines},
	}
	var declared []string
	for _, f := range c.shown() {
		seed.Locations = append(seed.Locations, locate(f))
		declared = append(declared, strings.Join(summary.Of(f).Declares, " "))
	}
	// A cluster is still itself if its host is renamed, its folder moves, or all its files are renamed.
	satellites := c.shown()[1:]
	seed.Marks, seed.Sketch = []string{digestOfSet(pathsOf(satellites))}, sketchOf(satellites)
	if strings.Join(declared, "") != "" {
		seed.Marks = append(seed.Marks, digestOfSet(declared))
	}
	return seed
}

func digestOfSet(items []string) string { return detect.Digest(slices.Sorted(slices.Values(items))...) }

// sketchOf samples the words of some files, and the pairs of them that are neighbours.
func sketchOf(files []*index.File) detect.Sketch {
	var features []uint32
	for _, f := range files {
		previous := ""
		for word := range strings.FieldsFuncSeq(string(f.Text()), func(c rune) bool { return !unicode.IsLetter(c) }) {
			features = append(features, crc32.ChecksumIEEE([]byte(word)), crc32.ChecksumIEEE([]byte(previous+" "+word)))
			previous = word
		}
	}
	return detect.SketchOf(features)
}

func locate(f *index.File) detect.Location {
	return detect.Location{Path: f.Path, StartLine: max(summary.Of(f).FirstLine, 1), EndLine: max(summary.Of(f).LastLine, 1)}
}
