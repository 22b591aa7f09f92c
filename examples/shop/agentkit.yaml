targets:
  shop:
    command: [go, run, .] # add --fixed for the same server without its bugs
    start_timeout: 2m # the first start compiles it
    allow_writes: true # its orders live in memory
    properties:
      - {name: never more than paid, tool: refund, assert: result.refunded_cents <= result.cents}

min_score: 50
