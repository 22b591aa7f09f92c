package egress_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/agentkit/agentkit/guard/egress"
)

func Example() {
	allowed := httptest.NewServer(http.RedirectHandler("http://evil.invalid/", http.StatusFound))
	defer allowed.Close()
	client := &http.Client{Transport: &egress.Transport{Allow: []string{"127.0.0.1", "*.example.com:443"}}}

	resp, err := client.Get(allowed.URL)
	if refused := (*egress.Error)(nil); errors.As(err, &refused) {
		fmt.Println(refused)
	} else if err == nil {
		resp.Body.Close()
	}
	// Output: the host "evil.invalid", to which the request was redirected, is not allowed; the allowed ones are: 127.0.0.1, *.example.com:443
}
