// Package alert tells a chat or a monitoring service what the guard did.
package alert

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
)

// A Destination is where alerts go.
type Destination struct {
	Kind string `yaml:"kind" doc:"slack, discord, datadog or webhook (the default)."`
	URL  string `yaml:"url" doc:"The webhook. For datadog, the events API of your site. Default there: that of datadoghq.com."`
	Key  string `yaml:"key" doc:"Datadog's API key, or a bearer token for a webhook."`
}

// An Alert is the body of a plain webhook. It has no arguments and no result.
type Alert struct {
	Server  string    `json:"server"`
	Session string    `json:"session,omitempty"`
	Tool    string    `json:"tool"`
	Event   string    `json:"event"` // blocked, withheld, warned, held or called
	Layer   string    `json:"layer,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Time    time.Time `json:"time"`
}

// Line is the alert as one line of text.
func (a Alert) Line() string {
	text := fmt.Sprintf("%s %s/%s", a.Event, a.Server, inert.Cut(a.Tool, 100))
	if a.Layer != "" {
		text += fmt.Sprintf(" (%s): %s", a.Layer, inert.Cut(inert.Squeeze(a.Reason), 600))
	}
	return inert.Line(text)
}

type object = map[string]any

// bodies keep a tool's text from mentioning anybody, or being read as markup.
var bodies = map[string]func(Alert) any{
	"webhook": func(a Alert) any { return a },
	"slack": func(a Alert) any {
		text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace("agentkit: " + a.Line())
		return object{"text": text, "mrkdwn": false, "parse": "none", "unfurl_links": false, "unfurl_media": false}
	},
	"discord": func(a Alert) any {
		return object{"content": "agentkit: `" + strings.ReplaceAll(inert.Cut(a.Line(), 1900), "`", "'") + "`", "allowed_mentions": object{"parse": []any{}}}
	},
	"datadog": func(a Alert) any {
		text := strings.NewReplacer("@", "(at)", "%%%", "%").Replace(a.Line())
		return object{
			"title": inert.Cut("agentkit: "+text, 100), "text": inert.Cut(text, 3900), "date_happened": a.Time.Unix(), "tags": []string{"source:agentkit", "event:" + a.Event},
			"alert_type": map[bool]string{true: "info", false: "warning"}[a.Event == "called"],
		}
	},
}

// Check fills in the defaults, and says what is wrong.
func (d *Destination) Check() error {
	if d.Kind = cmp.Or(strings.ToLower(d.Kind), "webhook"); d.Kind == "datadog" {
		d.URL = cmp.Or(d.URL, "https://api.datadoghq.com/api/v1/events")
	}
	switch u, err := url.Parse(d.URL); {
	case bodies[d.Kind] == nil:
		return fmt.Errorf("kind is %q; write slack, discord, datadog or webhook", d.Kind)
	case err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http":
		return errors.New("url must start with https://") // it is a secret, so it is not shown
	case d.Kind == "datadog" && d.Key == "":
		return errors.New(`datadog needs its API key, as in key: "${DD_API_KEY}"`)
	}
	return nil
}

// Send delivers an alert, with one more try if the service asks for a short wait.
func (d Destination) Send(a Alert) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	for try := 1; ; try++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(jsonval.Encode(bodies[d.Kind](a))))
		if err != nil {
			return errors.New("its url is not valid")
		}
		if req.Header.Set("Content-Type", "application/json"); d.Kind == "datadog" {
			req.Header.Set("Dd-Api-Key", d.Key)
		} else if d.Key != "" {
			req.Header.Set("Authorization", "Bearer "+d.Key)
		}
		resp, err := http.DefaultTransport.RoundTrip(req) // it follows no redirect, and its errors have no URL
		if err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, io.LimitReader(resp.Body, 1<<16))
		_ = resp.Body.Close()
		wait, err := strconv.ParseFloat(resp.Header.Get("Retry-After"), 64)
		if resp.StatusCode < http.StatusMultipleChoices {
			return nil
		} else if resp.StatusCode != http.StatusTooManyRequests || err != nil || wait > 5 || try > 1 {
			return fmt.Errorf("it answered %d", resp.StatusCode)
		}
		time.Sleep(time.Duration(wait * float64(time.Second)))
	}
}
