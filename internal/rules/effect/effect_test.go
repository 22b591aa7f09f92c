package effect

import (
	"strings"
	"testing"
)

func TestNamedLikeRead(t *testing.T) {
	for want, names := range map[bool]string{
		true: "get_refund_status Read WebSearch mcp__github__list_issues jira.getIssue think check_stock transfer_to_billing_agent",
		false: "refund Bash get_or_create_user check_in list_append update_search_index mark_read return_items " +
			"transfer_to_savings transfer_funds_to_agent run_query 退款 --",
	} {
		for name := range strings.FieldsSeq(names) {
			if NamedLikeRead(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}
