package trace

// geminiPart reads a part of a Gemini message, in camelCase or in snake_case.
func geminiPart(t *thread, v value) bool {
	if c := v.Get("functionCall", "function_call"); c.Has("name") {
		args := arguments(c.Get("args", "arguments"))
		if args == nil { // Gemini leaves out arguments that are empty
			args = []byte("{}")
		}
		t.call("gemini", c.Get("id"), c.Get("name").Text(), args)
		return true
	}
	r := v.Get("functionResponse", "function_response")
	if r.Has("name") {
		geminiResponse(t, r)
	}
	return r.Has("name")
}

func geminiResponse(t *thread, r value) {
	response := r.Get("response")
	t.result(r.Get("id"), r.Get("name"), response.JSON(), reportsError(response))
}

func geminiCalls(parts value) bool {
	for part := range parts.Children() {
		if part.Has("functionCall", "function_call", "functionResponse", "function_response") {
			return true
		}
	}
	return false
}
