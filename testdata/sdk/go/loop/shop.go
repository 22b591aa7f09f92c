package main

import (
	"encoding/json"
	"fmt"

	"github.com/google/uuid"
)

const maxParts = 100

type order struct {
	ID         string `json:"id"`
	Status     string `json:"status"`
	TotalCents int    `json:"total_cents"`
}

type ticket struct {
	ID       string `json:"id"`
	Status   string `json:"status"`
	Subject  string `json:"subject"`
	OpenedAt string `json:"opened_at"`
}

type shop struct {
	fixed   bool
	orders  map[string]order
	tickets map[string]ticket
}

func newShop(fixed bool) *shop {
	orders := map[string]order{
		"A-100": {"A-100", "shipped", 12000},
		"A-101": {"A-101", "packing", 4550},
	}
	return &shop{fixed: fixed, orders: orders, tickets: map[string]ticket{}}
}

func (s *shop) tools() []tool {
	return []tool{
		{
			name:        "lookup_order",
			description: `Look up an order or a ticket by its id, for example "A-100".`,
			parameters:  map[string]string{"order_id": "string"},
			run:         s.lookupOrder,
		},
		{
			name:        "open_ticket",
			description: "Open a support ticket and return its id.",
			parameters:  map[string]string{"subject": "string"},
			run:         s.openTicket,
		},
		{
			name:        "split_refund",
			description: `Work out one share when the total of an order, for example "A-100", is refunded in equal parts.`,
			parameters:  map[string]string{"order_id": "string", "parts": "integer"},
			run:         s.splitRefund,
		},
	}
}

func (s *shop) lookupOrder(arguments map[string]any) string {
	id := arguments["order_id"].(string)
	if found, ok := s.orders[id]; ok {
		return encode(found)
	}
	if found, ok := s.tickets[id]; ok {
		return encode(found)
	}
	return fmt.Sprintf("Error: no order or ticket has the id %q", id)
}

func (s *shop) openTicket(arguments map[string]any) string {
	opened := ticket{ID: uuid.NewString(), Status: "open", Subject: arguments["subject"].(string), OpenedAt: now()}
	s.tickets[opened.ID] = opened
	return encode(map[string]any{"ticket_id": opened.ID, "opened_at": opened.OpenedAt})
}

func (s *shop) splitRefund(arguments map[string]any) string {
	id, parts := arguments["order_id"].(string), arguments["parts"].(float64)
	found, ok := s.orders[id]
	if !ok {
		return fmt.Sprintf("Error: no order has the id %q", id)
	}
	fewest := 0.0
	if s.fixed {
		fewest = 1
	}
	if parts < fewest || parts > maxParts {
		return fmt.Sprintf("Error: parts must be from 1 to %d", maxParts)
	}
	share := found.TotalCents / int(parts) // fault: split_refund panics with an integer division by zero
	return encode(map[string]any{"order_id": id, "share_cents": share})
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return "Error: " + err.Error()
	}
	return string(text)
}
