# agentkit fuzz finds the two bugs in main.py. agentkit golden and agentkit snapshot run the
# scenario against its cassette, which was recorded with a scripted model. agentkit test does all that.
targets:
  support:
    agent: [python3, main.py, "I want a refund"]
    allow_writes: true

scenarios:
  refund: {command: [python3, main.py, "Refund the kettle of order A-100"]}

golden:
  rules:
    - {tool: refund, needs: get_order}
