package toollist

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// A server can list different tools for each protocol version (legacy or modern), and for a client that declares capabilities.
// A comparison therefore connects to each side as four kinds of client. The measured session is one of the four.

// variant is an extra connection as one of the other kinds of client.
type variant struct {
	*collector
	offer record.Offer
	tools []jsontext.Value
	err   error
}

// collectOffers records what the server offers to the other kinds of client.
func (c *collector) collectOffers(ctx context.Context) {
	if c.Side == "" || !c.Result.Measurable() || c.Result.Tools == nil {
		return
	}
	connects := func(offer record.Offer) bool {
		v := &variant{collector: c, offer: offer}
		v.run(ctx)
		if v.differs() { // The cause may be a list that varies, rather than the kind of client.
			again := &variant{collector: c, offer: offer}
			again.run(ctx)
			if again.err == nil && !again.differs() {
				c.Lists.See(v.tools)
				v = again
			}
		}
		if ctx.Err() == nil {
			v.record()
		}
		return v.err == nil
	}
	era := c.Result.Protocol.Era
	c.Result.Offers = []record.Offer{{Era: era, Capabilities: capabilitiesOf(c.session)}}
	connects(record.Offer{Era: era, ToCapableClient: true})
	if other := wire.OtherEra(era); c.Target.Client.Era != era && c.Target.Transport != launcher.SSE && connects(record.Offer{Era: other}) {
		connects(record.Offer{Era: other, ToCapableClient: true})
	}
}

func capabilitiesOf(s *connection.Connection) jsontext.Value {
	if declared := s.HandshakeResult.Get("capabilities"); declared != nil {
		return declared.Compact()
	}
	return nil
}

func (v *variant) isInMeasuredEra() bool { return v.offer.Era == v.Result.Protocol.Era }

// open connects and performs the handshake. version selects a legacy protocol version, and "" means the latest.
func (v *variant) open(ctx context.Context, version string) (*connection.Connection, error) {
	target := *v.Target
	if v.offer.ToCapableClient {
		target.Client.ClientCapabilities = launcher.ClientCapabilities
	}
	connector := connection.NewConnector(&target)
	connector.URL = v.connector.URL
	s, err := connector.Dial(ctx, v.offer.Era)
	if err != nil {
		return nil, err
	}
	opening := s.Opening()
	if version != "" {
		opening = s.NewRequest("initialize", s.InitializeParams(version))
	}
	if !v.isInMeasuredEra() || version != "" { // some servers never answer a request that they do not know
		opening.Timeout = time.Second + 6*v.first.At().Sub(v.session.Started)
	}
	if err := s.Open(ctx, opening); err != nil {
		return nil, s.Fail(err)
	}
	return s, nil
}

func (v *variant) run(ctx context.Context) {
	s, err := v.open(ctx, "")
	if err != nil {
		v.err = err
		return
	}
	listing, err := s.ListTools(ctx)
	if wait := v.timeToWait(s); err == nil && wait > 0 {
		awake, stop := s.WhileAwake(ctx, time.Now().Add(wait), v.options.Settle != nil)
		<-awake.Done()
		stop()
		listing, err = s.ListTools(ctx)
	}
	if err != nil {
		v.err = s.Fail(err)
		return
	}
	v.tools, v.offer.Capabilities = listing.Items, capabilitiesOf(s)
	if v.offer.Era == wire.Legacy && v.offer.ToCapableClient {
		v.offer.Versions = v.agreedVersions(ctx, s)
	}
	s.Close()
}

// differs reports whether this kind of client got other tool names than the measured session.
func (v *variant) differs() bool {
	if v.err != nil {
		return false
	}
	chosen, _, _ := Filter(v.tools, v.Target, v.options)
	names := map[string]bool{}
	for _, definition := range chosen {
		names[toolName(definition)] = true
	}
	isMissing := func(item record.Item) bool { return !names[item.Name] }
	return len(chosen) != len(v.Result.Tools.Items) || slices.ContainsFunc(v.Result.Tools.Items, isMissing)
}

// timeToWait returns how long to wait for late tools. It is the full --settle time only if the list changed in the measured session.
func (v *variant) timeToWait(s *connection.Connection) time.Duration {
	length, _ := v.SettleTime(v.options)
	switch {
	case v.Result.HasWarning(warning.ListChanged):
		return length
	case s.Declares("tools", "listChanged"):
		return min(length, bench.DefaultSettle)
	}
	return 0
}

// agreedVersions returns the legacy protocol versions that the server accepts. It closes the open session, and opens a new one for each
// version that this session could not confirm.
func (v *variant) agreedVersions(ctx context.Context, s *connection.Connection) []string {
	agreed := append(s.OlderVersions(ctx, s.Version), s.Version)
	s.Close()
	for _, version := range wire.LegacyVersions {
		if slices.Contains(agreed, version) || version == wire.LegacyVersion {
			continue
		}
		fresh, err := v.open(ctx, version)
		if _, isRefused := errors.AsType[wire.Refusal](err); err != nil && !isRefused {
			return nil // nothing can be concluded
		}
		if err == nil {
			agreed = append(agreed, fresh.Version)
			fresh.Close()
		}
	}
	slices.Sort(agreed)
	return slices.Compact(agreed)
}

// record stores the offer. Of its tools, it stores only the differences from the measured list.
func (v *variant) record() {
	defer func() { v.Result.Offers = append(v.Result.Offers, v.offer) }()
	if v.err != nil {
		v.offer.Error = v.connector.Masker.Head(v.err.Error(), 200)
		return
	}
	chosen, _, _ := Filter(v.tools, v.Target, v.options)
	measured := map[string]jsontext.Value{}
	for _, item := range v.Result.Tools.Items {
		measured[item.Name] = item.Definition
	}
	var differing []jsontext.Value
	for _, definition := range chosen {
		name := toolName(definition)
		if parsed, err := jsontree.Parse(definition); err == nil && !bytes.Equal(parsed.Compact(), measured[name]) {
			differing = append(differing, definition)
		}
		delete(measured, name)
	}
	if listing, err := analyze.Listing(v.counter, differing); err == nil {
		v.offer.Tools = listing.Items
	}
	v.offer.Lacks = slices.Sorted(maps.Keys(measured))
}
