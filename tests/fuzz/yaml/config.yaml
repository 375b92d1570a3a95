base: &base {type: duckdb, threads: 4}
engines:
  main:
    <<: *base
    tags: [a, "b\n", 1.5e3, ~, true]
note: |
  text
