// Package web is what the targets that speak HTTP share.
package web

import (
	"time"

	"github.com/agentkit/agentkit/internal/proc"
)

// PortPlaceholder stands for a free port, chosen anew for each start.
const PortPlaceholder = "${port}"

// A Service is an HTTP server, and how to reach it.
type Service struct {
	URL     string // may hold PortPlaceholder
	Headers map[string]string
	// Spec starts the service, unless it has no Command.
	Spec         proc.Spec
	StartTimeout time.Duration
}
