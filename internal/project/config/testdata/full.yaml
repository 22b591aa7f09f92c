targets:
  shop: &shop
    command: [node, server.js, "${scratch}", 1.10]
    env: {DB: "${scratch}/db.json", PORT: 8080, DEBUG: True, CITY: Zürich}
    fixtures: seed
    dir: "${scratch}"
    allow_writes: true
    read_only: ["get_*"]
    examples:
      refund:
        - {id: 123456789012345678901234567890, day: 2024-01-02, country: no, rate: 1.50, mask: 0x1F, tags: [true, null, "5"]}
      find: {query: tea}
    error_pattern: ^Error
    max_calls: 200
    timeout: 2s
    start_timeout: 1m30s
    tools:
      "slow_*": {timeout: 30s, max_calls: 5, cases: 10}
      drop: {skip: true}
  admin:
    <<: *shop
    command: python -m admin --name "a b"
    allow_writes: add_*
fuzz:
  seed: 0
  cases: 50
  timeout: 500ms
  jobs: 2
min_score: 90
