package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/tokens"
)

// plannedTool is a tool as a plan has edited it so far.
type plannedTool struct {
	name string
	// definition has only the keys that are sent to the model, and tokens is its size.
	definition *node
	tokens     int
	tags       []string
	// isAppOnly is true for a tool that an MCP App needs. No step removes it.
	isAppOnly bool
}

// planner applies the steps of a plan to a copy of the tool list, and counts the list again after each step.
type planner struct {
	counter *tokens.Counter
	goal    int
	tools   []*plannedTool
	// groups has each tool's group, by the tool's name. calls has the number of calls in a tap log, and is nil without a log.
	groups map[string]string
	calls  map[string]int
	// mentions has the number of tools that mention each group's subject.
	mentions map[string]int
	steps    []record.PlanStep
}

// Plan sets the Goal and the Plan of a tool list. goal is the number of tokens sent to the model to reach. usage may be nil.
func Plan(c *tokens.Counter, tools *record.Tools, goal int, usage *record.Tap) {
	author := newPlanner(c, tools, goal, usage)
	for _, step := range []func(){
		author.removeSafely, author.removeUnusedTools, author.sayOnce, author.shortenDescriptions, author.simplifySchemas,
		author.removeGroups,
	} {
		if !author.isDone() {
			step()
		}
	}
	user := newPlanner(c, tools, goal, usage)
	user.removeUnusedTools()
	user.removeGroups()
	tools.Plan, tools.Goal = author.steps, &record.Goal{Tokens: goal, RemainingTokens: user.remaining()}
	for _, step := range user.steps {
		tools.Goal.TurnOff = append(tools.Goal.TurnOff, step.Tools...)
	}
	for _, tool := range user.tools {
		tools.Goal.Keep = append(tools.Goal.Keep, tool.name)
	}
}

func newPlanner(c *tokens.Counter, tools *record.Tools, goal int, usage *record.Tap) *planner {
	p := &planner{counter: c, goal: goal}
	for _, item := range tools.Items {
		if root, err := jsontree.Parse(item.Definition); err == nil {
			p.tools = append(p.tools,
				&plannedTool{name: item.Name, definition: sentToModel(root), tags: tagsOf(root), isAppOnly: isAppOnly(root)})
		}
	}
	if usage != nil {
		p.calls = map[string]int{}
		for _, use := range usage.Tools {
			p.calls[use.Name] = use.Calls
		}
	}
	p.recount()
	p.groups = groupsOf(p.tools)
	p.mentions = mentionsOf(p.tools, p.groups)
	return p
}

func (p *planner) recount() {
	for _, tool := range p.tools {
		tool.tokens = countJSON(p.counter, tool.definition)
	}
}

func (p *planner) remaining() int { return tokensOf(p.tools) }
func (p *planner) isDone() bool   { return p.remaining() <= p.goal }

func tokensOf(tools []*plannedTool) (sum int) {
	for _, tool := range tools {
		sum += tool.tokens
	}
	return sum
}

// addEditStep counts the edited tools, and adds a step if the edits saved anything.
func (p *planner) addEditStep(kind, action string, edits []record.PlanEdit) {
	before := p.remaining()
	p.recount()
	if p.remaining() < before {
		slices.SortStableFunc(edits, func(a, b record.PlanEdit) int { return b.Tokens - a.Tokens })
		p.steps = append(p.steps, record.PlanStep{Kind: kind, Action: action, RemainingTokens: p.remaining(), Edits: edits})
	}
}

// cutAll applies the causes to every tool, and returns the places that changed.
func (p *planner) cutAll(causes ...cause) (edits []record.PlanEdit) {
	for _, tool := range p.tools {
		before := countJSON(p.counter, tool.definition)
		for _, cause := range causes {
			cuts := cause.find(tool.definition, documents(tool.definition))
			if len(cuts) == 0 {
				continue
			}
			apply(cuts)
			after := countJSON(p.counter, tool.definition)
			cuts = slices.DeleteFunc(cuts, func(c cut) bool { return c.path == "" })
			edits = append(edits, record.PlanEdit{
				Description: record.Description{Tool: tool.name, Path: cuts[0].path, Tokens: before - after}, Copies: len(cuts),
			})
			before = after
		}
	}
	return edits
}

func (p *planner) removeSafely() {
	p.addEditStep(record.StepSafe, "Make the safe removals, which do not change what any definition means.", p.cutAll(safeCauses...))
}

// simplifySchemas takes up to three steps, each of which tells the model less about the arguments than the one before.
func (p *planner) simplifySchemas() {
	for _, step := range []struct {
		action string
		causes []cause
	}{
		{
			`Remove "$schema", and replace "anyOf": [type, null] with the plain type in optional arguments.`,
			[]cause{{find: unnecessaryDialect}, {find: nullableAnyOf}},
		},
		{"Replace each enum of 30 or more values with a plain string.", []cause{{find: largeEnums}}},
		{
			fmt.Sprintf("Reduce each argument schema of more than %d tokens to its type and description. Validate the rest in the "+
				"server, and explain it in the error message.", largeArgument),
			[]cause{{find: p.largeArguments}, {find: unreachableDefinitions}},
		},
	} {
		if !p.isDone() {
			p.addEditStep(record.StepSchemas, step.action, p.cutAll(step.causes...))
		}
	}
}

// largeArgument is the size in tokens, without its own description, above which an argument's schema is worth flattening.
const largeArgument = 400

func (p *planner) largeArguments(tool *node, _ []*document) (cuts []cut) {
	for _, argument := range tool.Get("inputSchema", "properties").Items() {
		kept := argument.Only("type", "description")
		size := countJSON(p.counter, argument) - countJSON(p.counter, kept)
		argument.Walk(func(n *node) {
			if n.Key != "$ref" {
				return
			}
			if route := (schema.Index{}).Follow(tool.Get("inputSchema"), n.Str()); len(route) > 0 {
				size += countJSON(p.counter, route[len(route)-1])
			}
		})
		if size > largeArgument {
			kept.Key = argument.Key
			c := cutAt(tool.Get("inputSchema", "properties"), "inputSchema.properties", argument.Key)
			c.member, c.with = argument, []*node{kept}
			cuts = append(cuts, c)
		}
	}
	return cuts
}

// remove takes tools out of the list, as one step.
func (p *planner) remove(kind, action string, tools []*plannedTool) {
	step, isRemoved := record.PlanStep{Kind: kind, Action: action}, map[*plannedTool]bool{}
	for _, tool := range tools {
		step.Tools, isRemoved[tool] = append(step.Tools, tool.name), true
	}
	p.tools = slices.DeleteFunc(p.tools, func(tool *plannedTool) bool { return isRemoved[tool] })
	step.RemainingTokens = p.remaining()
	p.steps = append(p.steps, step)
}

// enoughOf returns as many of the tools as it takes to reach the goal, largest first.
func (p *planner) enoughOf(tools []*plannedTool) (enough []*plannedTool) {
	excess := p.remaining() - p.goal
	for _, tool := range slices.SortedStableFunc(slices.Values(tools), func(a, b *plannedTool) int { return b.tokens - a.tokens }) {
		if excess > 0 {
			enough, excess = append(enough, tool), excess-tool.tokens
		}
	}
	return enough
}

func (p *planner) removable() []*plannedTool {
	return slices.DeleteFunc(slices.Clone(p.tools), func(tool *plannedTool) bool { return tool.isAppOnly })
}

func (p *planner) removeUnusedTools() {
	wasCalled := func(tool *plannedTool) bool { return p.calls[tool.name] > 0 }
	if unused := p.enoughOf(slices.DeleteFunc(p.removable(), wasCalled)); unused != nil && slices.ContainsFunc(p.tools, wasCalled) {
		p.remove(record.StepUnused, "Turn off by default: "+show.Plural(len(unused), "tool")+" with no calls in the log.", unused)
	}
}

// removeGroups removes groups until the goal is reached. The least called groups go first, and then those whose subject the fewest tools
// mention, because those are furthest from the server's purpose. The last group is only cut as far as needed, and at least one tool stays.
func (p *planner) removeGroups() {
	const mostSteps = 10
	members, calls := map[string][]*plannedTool{}, map[string]int{}
	for _, tool := range p.removable() {
		group := p.groups[tool.name]
		members[group], calls[group] = append(members[group], tool), calls[group]+p.calls[tool.name]
	}
	if len(members) == 0 {
		return
	}
	names := slices.SortedFunc(maps.Keys(members), func(a, b string) int {
		return cmp.Or(calls[a]-calls[b], p.mentions[a]-p.mentions[b], tokensOf(members[b])-tokensOf(members[a]), cmp.Compare(a, b))
	})
	core, needed := names[len(names)-1], 0
	for excess := p.remaining() - p.goal; excess > 0 && needed < len(names)-1; needed++ {
		excess -= tokensOf(members[names[needed]])
	}
	for some := range slices.Chunk(names[:needed], needed/mostSteps+1) {
		var tools []*plannedTool
		var labels []string
		for _, name := range some {
			label := fmt.Sprintf("%s (%d tools)", name, len(members[name]))
			if len(members[name]) == 1 {
				label = members[name][0].name
			}
			tools, labels = append(tools, members[name]...), append(labels, label)
		}
		p.remove(record.StepGroup, "Turn off by default: "+show.FirstNames(labels, 5)+".", tools)
	}
	rest := p.enoughOf(members[core])
	rest = rest[:min(len(rest), len(members[core])-1)]
	if len(rest) > 0 {
		p.remove(record.StepGroup, fmt.Sprintf("Turn off by default: %d of the %d tools in the group %q.",
			len(rest), len(members[core]), core), rest)
	}
}
