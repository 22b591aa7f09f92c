// Command gosdk is a warehouse server on the official Go SDK, where a panic in a tool ends the process.
// It has the faults listed in ../../servers.json unless it is given --fixed.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type item struct {
	SKU   string `json:"sku"`
	Name  string `json:"name"`
	Stock int    `json:"stock"`
}

type shipment struct {
	SKU   string `json:"sku"`
	scans map[string]int
}

type crate struct {
	Grams    int     `json:"grams"`
	Contents []crate `json:"contents"`
}

func (c crate) weight() int {
	grams := c.Grams
	for _, inner := range c.Contents {
		grams += inner.weight()
	}
	return grams
}

type object = map[string]any

type warehouse struct {
	fixed bool
	items []item

	mu        sync.Mutex
	shipments map[string]*shipment
}

func (w *warehouse) listItems(struct{}) (object, error) {
	return object{"items": w.items}, nil
}

func (w *warehouse) getItem(in struct {
	SKU string `json:"sku"`
}) (item, error) {
	for _, it := range w.items {
		if it.SKU == in.SKU {
			return it, nil
		}
	}
	return item{}, fmt.Errorf("item %s not found", in.SKU)
}

func (w *warehouse) countPallets(in struct {
	Units     int `json:"units"`
	PerPallet int `json:"per_pallet"`
}) (object, error) {
	if w.fixed && in.PerPallet == 0 {
		return nil, errors.New("a pallet holds at least one unit")
	}
	return object{"pallets": (in.Units + in.PerPallet - 1) / in.PerPallet}, nil
}

func (w *warehouse) quoteDelivery(in struct {
	Parcels []struct {
		Grams int `json:"grams"`
		Size  *struct {
			LongestCM int `json:"longest_cm"`
		} `json:"size"`
	} `json:"parcels"`
}) (object, error) {
	cents := 0
	for _, parcel := range in.Parcels {
		cents += 300 + parcel.Grams/10
		if w.fixed && parcel.Size == nil {
			continue
		}
		if parcel.Size.LongestCM > 120 {
			cents += 900
		}
	}
	return object{"cents": cents}, nil
}

func (w *warehouse) weighCrate(in struct {
	Crate crate `json:"crate"`
}) (object, error) {
	return object{"grams": in.Crate.weight()}, nil
}

func (w *warehouse) averageDemand(in struct {
	Daily []float64 `json:"daily"`
}) (object, error) {
	if w.fixed && len(in.Daily) == 0 {
		return nil, errors.New("give the demand of at least one day")
	}
	sum := 0.0
	for _, units := range in.Daily {
		sum += units
	}
	return object{"average": math.Round(sum / float64(len(in.Daily)))}, nil
}

func (w *warehouse) dispatchDay(in struct {
	Ordered string `json:"ordered"`
	Service string `json:"service"`
}) (object, error) {
	day, err := time.Parse(time.DateOnly, in.Ordered)
	if err != nil {
		return nil, err
	}
	collects := func(d time.Weekday) bool {
		weekend := d == time.Saturday || d == time.Sunday
		switch {
		case in.Service != "weekend":
			return !weekend
		case w.fixed:
			return weekend
		}
		return d > time.Saturday
	}
	for !collects(day.Weekday()) {
		day = day.AddDate(0, 0, 1)
	}
	return object{"dispatch": day.Format(time.DateOnly)}, nil
}

func (w *warehouse) formatLabel(in struct {
	Recipient string `json:"recipient"`
	Fragile   bool   `json:"fragile"`
}) (object, error) {
	label := strings.ToUpper(in.Recipient)
	if in.Fragile {
		out := os.Stdout
		if w.fixed {
			out = os.Stderr
		}
		fmt.Fprintln(out, "adding the fragile sticker")
		label += "\nFRAGILE"
	}
	return object{"label": label}, nil
}

func (w *warehouse) createShipment(in shipment) (object, error) {
	if w.fixed {
		in.scans = map[string]int{}
	}
	id := rand.Text()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.shipments[id] = &in
	return object{"shipment_id": id}, nil
}

func (w *warehouse) scanShipment(in struct {
	ShipmentID string `json:"shipment_id"`
	Place      string `json:"place"`
}) (object, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s, ok := w.shipments[in.ShipmentID]
	if !ok {
		return nil, errors.New("shipment not found")
	}
	s.scans[in.Place]++
	return object{"scans": s.scans[in.Place]}, nil
}

const (
	reads  = true
	writes = false
)

func add[In, Out any](s *mcp.Server, name string, readOnly bool, run func(In) (Out, error), description, schema string) {
	tool := &mcp.Tool{
		Name:        name,
		Description: description,
		InputSchema: json.RawMessage(schema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
	}
	mcp.AddTool(s, tool, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		out, err := run(in)
		return nil, out, err
	})
}

func main() {
	w := &warehouse{
		items:     []item{{"SKU-100", "Packing tape", 140}, {"SKU-200", "Pallet wrap", 12}},
		shipments: map[string]*shipment{},
	}
	flag.BoolVar(&w.fixed, "fixed", false, "run without the planted faults")
	flag.Parse()

	s := mcp.NewServer(&mcp.Implementation{Name: "warehouse", Version: "1.0.0"}, nil)
	add(s, "list_items", reads, w.listItems, "List the items in stock.", `{"type": "object", "properties": {}}`)
	add(s, "get_item", reads, w.getItem, "Get one item.", `{
		"type": "object", "required": ["sku"],
		"properties": {"sku": {"type": "string", "pattern": "^SKU-[0-9]{3}$", "description": "A SKU from list_items"}}}`)
	add(s, "count_pallets", reads, w.countPallets, "Count the pallets that an order fills.", `{
		"type": "object", "required": ["units"],
		"properties": {
			"units": {"type": "integer", "minimum": 0, "maximum": 1000000},
			"per_pallet": {"type": "integer", "minimum": 0, "maximum": 5000, "default": 48}}}`)
	add(s, "quote_delivery", reads, w.quoteDelivery, "Price the delivery of some parcels.", `{
		"type": "object", "required": ["parcels"],
		"properties": {"parcels": {"type": "array", "items": {
			"type": "object", "required": ["grams"],
			"properties": {
				"grams": {"type": "integer", "minimum": 1, "maximum": 30000},
				"size": {
					"type": "object", "required": ["longest_cm"],
					"properties": {"longest_cm": {"type": "integer", "minimum": 1, "maximum": 300}}}}}}}}`)
	add(s, "weigh_crate", reads, w.weighCrate, "Weigh a crate with all that is packed in it.", `{
		"type": "object", "required": ["crate"],
		"properties": {"crate": {"$ref": "#/$defs/crate"}},
		"$defs": {"crate": {
			"type": "object", "required": ["grams"],
			"properties": {
				"grams": {"type": "integer", "minimum": 0, "maximum": 1000000},
				"contents": {"type": "array", "items": {"$ref": "#/$defs/crate"}}}}}}`)
	add(s, "average_demand", reads, w.averageDemand, "Average the units sold each day.", `{
		"type": "object", "required": ["daily"],
		"properties": {"daily": {"type": "array", "items": {"type": "number", "minimum": 0, "maximum": 1000000}}}}`)
	add(s, "dispatch_day", reads, w.dispatchDay, "Find the day on which an order leaves.", `{
		"type": "object", "required": ["ordered"],
		"properties": {
			"ordered": {"type": "string", "format": "date", "maxLength": 40},
			"service": {"type": "string", "enum": ["standard", "express", "weekend"], "default": "standard"}}}`)
	add(s, "format_label", reads, w.formatLabel, "Lay out an address label.", `{
		"type": "object", "required": ["recipient"],
		"properties": {"recipient": {"type": "string", "maxLength": 80}, "fragile": {"type": "boolean"}}}`)
	add(s, "create_shipment", writes, w.createShipment, "Open a shipment. Returns its id.", `{
		"type": "object", "required": ["sku"],
		"properties": {"sku": {"type": "string", "enum": ["SKU-100", "SKU-200"]}}}`)
	add(s, "scan_shipment", writes, w.scanShipment, "Record that a shipment passed a scanner.", `{
		"type": "object", "required": ["shipment_id", "place"],
		"properties": {"shipment_id": {"type": "string"}, "place": {"type": "string", "enum": ["dock", "van", "door"]}}}`)

	if err := s.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
