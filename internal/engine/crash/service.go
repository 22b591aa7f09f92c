package crash

import "github.com/agentkit/agentkit/internal/text/lazy"

var (
	serviceClass = lazy.Regexp(`Connect|Timeout|SSL|RateLimit|Authentication|Credential|Unavailable|InternalServer`)
	// serviceStatus matches the HTTP statuses that say nothing of the request's arguments.
	serviceStatus = lazy.Regexp(`(?i)\b(?:HTTP(?: Error)?|status(?: code)?|error code|(?:client|server) error)\W{1,3}(?:5\d\d|40[1378]|429)\b|` +
		`\b(?:5\d\d|40[1378]|429) (?:client|server) error`)
)

// OfService reports whether the error tells of a service that is down, slow or closed to the
// tool, whatever it is asked.
func (d Diagnosis) OfService() bool {
	return serviceClass().MatchString(d.Class) || serviceStatus().MatchString(d.Message)
}
