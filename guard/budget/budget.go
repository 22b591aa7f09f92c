// Package budget caps the tokens and the dollars that model calls may spend.
package budget

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/agentkit/agentkit/internal/rules/price"
	"github.com/agentkit/agentkit/trace"
)

// A Price is in dollars for a million tokens.
type Price = price.Price

// An Amount is tokens, input and output together, and what they cost.
type Amount struct {
	Tokens  int
	Dollars float64
}

// A Budget is safe for concurrent use.
type Budget struct {
	limit  Amount
	prices price.List

	mu          sync.Mutex
	spent, held Amount
	unpriced    *PriceError
}

// New returns a budget. A part of limit that is zero is no cap. prices are by model name or
// glob; without any, and without a cap on dollars, only tokens are counted.
func New(limit Amount, prices map[string]Price) (*Budget, error) {
	if limit.Tokens < 0 || !(limit.Dollars >= 0) || limit == (Amount{}) {
		return nil, errors.New("a budget needs a cap above 0 on tokens, on dollars, or on both")
	}
	for model, p := range prices {
		if p.Input == nil || p.Output == nil || math.Min(*p.Input, *p.Output) < 0 {
			return nil, fmt.Errorf("the price of %q needs Input and Output, of 0 or more", model)
		}
	}
	return &Budget{limit: limit, prices: prices}, nil
}

// An ExceededError says that a cap is passed, or would be.
type ExceededError struct {
	Limit Amount
	Need  Amount // what is spent, with what is reserved and asked for if a reservation was refused
}

func (e *ExceededError) Error() string {
	if e.Limit.Tokens > 0 && e.Need.Tokens > e.Limit.Tokens {
		return fmt.Sprintf("%d tokens are over the budget of %d", e.Need.Tokens, e.Limit.Tokens)
	}
	return fmt.Sprintf("$%.4g is over the budget of $%g", e.Need.Dollars, e.Limit.Dollars)
}

// A PriceError says that a model's tokens cannot be turned into dollars.
type PriceError struct{ Model string }

func (e *PriceError) Error() string {
	return fmt.Sprintf("the price of the model %q is not known; add it to the budget's prices", e.Model)
}

func (b *Budget) amount(u trace.Usage) (Amount, *PriceError) {
	dollars, priced := b.prices.Cost(u)
	if !priced && (b.limit.Dollars > 0 || len(b.prices) > 0) {
		return Amount{Tokens: u.Input + u.Output}, &PriceError{u.Model}
	}
	return Amount{u.Input + u.Output, dollars}, nil
}

func (a Amount) plus(other Amount, times int) Amount {
	return Amount{a.Tokens + times*other.Tokens, a.Dollars + float64(times)*other.Dollars}
}

// check needs the lock.
func (b *Budget) check(need Amount) error {
	switch {
	case b.limit.Tokens > 0 && need.Tokens > b.limit.Tokens, b.limit.Dollars > 0 && need.Dollars > b.limit.Dollars+1e-9:
		return &ExceededError{b.limit, need}
	case b.unpriced != nil && b.limit.Dollars > 0: // what is left is unknown from then on
		return b.unpriced
	}
	return nil
}

// Add counts a call that has been made, from the usage object of OpenAI, Anthropic or
// Gemini, or the whole response around it, as JSON. The tokens count even if it returns an
// [*ExceededError] or a [*PriceError].
func (b *Budget) Add(model string, usage []byte) error {
	u, err := trace.ReadUsage(usage)
	if err != nil {
		return err
	}
	u.Model = model
	amount, unpriced := b.amount(u)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spent = b.spent.plus(amount, 1); unpriced != nil {
		b.unpriced = unpriced
		return unpriced
	}
	return b.check(b.spent)
}

// Reserve holds the most that a call can take, so that calls made at the same time cannot
// pass the cap together. Call release after [Budget.Add], or once the call has failed.
func (b *Budget) Reserve(model string, input, maxOutput int) (release func(), err error) {
	amount, unpriced := b.amount(trace.Usage{Model: model, Input: max(input, 0), Output: max(maxOutput, 0)})
	if unpriced != nil {
		return nil, unpriced
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.check(b.spent.plus(b.held, 1).plus(amount, 1)); err != nil {
		return nil, err
	}
	b.held = b.held.plus(amount, 1)
	return sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.held = b.held.plus(amount, -1)
	}), nil
}

// Spent returns the total so far, and the error that Add would: a cap is passed, or a price was unknown.
func (b *Budget) Spent() (Amount, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent, b.check(b.spent)
}
