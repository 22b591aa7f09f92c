// Command loop is a hand-written agent on OpenAI's Chat Completions API, which answers its first argument.
// FIXED=1 takes its faults out, and STREAM=1 makes it stream.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/openai/openai-go/v3"
)

const maxTurns = 12

type agent struct {
	client openai.Client
	shop   *shop
	stream bool
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: loop MESSAGE")
	}
	a := agent{
		client: openai.NewClient(),
		shop:   newShop(os.Getenv("FIXED") == "1"),
		stream: os.Getenv("STREAM") == "1",
	}
	text, err := a.answer(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
}

func (a *agent) answer(ctx context.Context, question string) (string, error) {
	prompt := "You work for a shop. Help the customer with orders and refunds. It is now " + now() + "."
	request := openai.ChatCompletionNewParams{
		Model:    "gpt-4.1",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(prompt), openai.UserMessage(question)},
	}
	for _, t := range a.shop.tools() {
		request.Tools = append(request.Tools, t.definition())
	}
	for range maxTurns {
		completion, err := a.ask(ctx, request)
		if err != nil {
			return "", err
		}
		if len(completion.Choices) == 0 {
			return "", nil
		}
		message := completion.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		message.ToolCalls = firstOfEach(message.ToolCalls)
		request.Messages = append(request.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			result, answered := a.shop.dispatch(call.Function.Name, call.Function.Arguments)
			if answered {
				request.Messages = append(request.Messages, openai.ToolMessage(result, call.ID))
			}
		}
	}
	return fmt.Sprintf("Stopped after %d turns.", maxTurns), nil
}

func (a *agent) ask(ctx context.Context, request openai.ChatCompletionNewParams) (*openai.ChatCompletion, error) {
	if !a.stream {
		return a.client.Chat.Completions.New(ctx, request)
	}
	stream := a.client.Chat.Completions.NewStreaming(ctx, request)
	defer stream.Close()
	var accumulator openai.ChatCompletionAccumulator
	for stream.Next() {
		accumulator.AddChunk(stream.Current())
	}
	return &accumulator.ChatCompletion, stream.Err()
}

// firstOfEach drops a call that repeats an id, since a result could not say which of the two it answers.
func firstOfEach(calls []openai.ChatCompletionMessageToolCallUnion) []openai.ChatCompletionMessageToolCallUnion {
	var first []openai.ChatCompletionMessageToolCallUnion
	seen := map[string]bool{}
	for _, call := range calls {
		if !seen[call.ID] {
			seen[call.ID] = true
			first = append(first, call)
		}
	}
	return first
}

func now() string {
	return time.Now().UTC().Format(time.RFC3339)
}
