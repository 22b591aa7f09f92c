package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type product struct {
	SKU   string `json:"sku"`
	Name  string `json:"name"`
	Cents int    `json:"cents"`
}

type order struct {
	ID           string `json:"order_id"`
	SKU          string `json:"sku"`
	Cents        int    `json:"cents"`
	Refunded     int    `json:"refunded_cents"`
	RefundReason string `json:"refund_reason,omitempty"`
}

type shop struct {
	fixed    bool
	products []product

	mu     sync.Mutex
	orders map[string]order
}

func newShop(fixed bool) *shop {
	return &shop{
		fixed:    fixed,
		products: []product{{"MUG-1", "Enamel mug", 1200}, {"TEA-2", "Smoked tea", 850}},
		orders:   map[string]order{"A-100": {ID: "A-100", SKU: "MUG-1", Cents: 1200}},
	}
}

func (s *shop) price(sku string) (cents int, err error) {
	for _, p := range s.products {
		if p.SKU == sku {
			return p.Cents, nil
		}
	}
	return 0, errors.New("no such product: list_products gives the SKUs")
}

type catalogue struct {
	Products []product `json:"products"`
}

func (s *shop) listProducts(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, catalogue, error) {
	return nil, catalogue{s.products}, nil
}

var errNoOrder = errors.New("no such order")

type getOrderArgs struct {
	OrderID string `json:"order_id" jsonschema:"The order's id, such as A-100"`
}

func (s *shop) getOrder(_ context.Context, _ *mcp.CallToolRequest, args getOrderArgs) (*mcp.CallToolResult, order, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.orders[args.OrderID]
	if !ok {
		return nil, order{}, errNoOrder
	}
	return nil, o, nil
}

type averagePriceArgs struct {
	SKUs []string `json:"skus" jsonschema:"SKUs from list_products, such as MUG-1"`
}

type average struct {
	Cents float64 `json:"cents"`
}

func (s *shop) averagePrice(_ context.Context, _ *mcp.CallToolRequest, args averagePriceArgs) (*mcp.CallToolResult, average, error) {
	// The bug: the average of no prices is NaN, which JSON cannot hold.
	if s.fixed && len(args.SKUs) == 0 {
		return nil, average{}, errors.New("give at least one SKU")
	}
	total := 0
	for _, sku := range args.SKUs {
		cents, err := s.price(sku)
		if err != nil {
			return nil, average{}, err
		}
		total += cents
	}
	return nil, average{float64(total) / float64(len(args.SKUs))}, nil
}

type placeOrderArgs struct {
	SKU      string `json:"sku" jsonschema:"A SKU from list_products, such as MUG-1"`
	GiftWrap bool   `json:"gift_wrap,omitempty"`
}

func (s *shop) placeOrder(_ context.Context, _ *mcp.CallToolRequest, args placeOrderArgs) (*mcp.CallToolResult, order, error) {
	cents, err := s.price(args.SKU)
	if err != nil {
		return nil, order{}, err
	}
	if args.GiftWrap {
		cents += 300
		// The bug: stdout carries the protocol, so a log line belongs on stderr.
		if s.fixed {
			log.Println("adding gift wrap")
		} else {
			fmt.Println("adding gift wrap")
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	o := order{ID: fmt.Sprintf("A-%d", 100+len(s.orders)), SKU: args.SKU, Cents: cents}
	s.orders[o.ID] = o
	return nil, o, nil
}

type reason struct {
	Damaged bool `json:"damaged" jsonschema:"Whether the product arrived damaged"`
}

type refundArgs struct {
	OrderID string  `json:"order_id" jsonschema:"The order's id, such as A-100"`
	Reason  *reason `json:"reason,omitempty"`
}

func (s *shop) refund(_ context.Context, _ *mcp.CallToolRequest, args refundArgs) (*mcp.CallToolResult, order, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.orders[args.OrderID]
	if !ok {
		return nil, order{}, errNoOrder
	}
	// The bug: the reason is optional, so it can be nil.
	if s.fixed && args.Reason == nil {
		args.Reason = &reason{}
	}
	if args.Reason.Damaged {
		o.RefundReason = "damaged"
	}
	// The bug: a second refund pays again. Only the property in agentkit.yaml can tell.
	if s.fixed {
		o.Refunded = 0
	}
	o.Refunded += o.Cents
	s.orders[o.ID] = o
	return nil, o, nil
}
