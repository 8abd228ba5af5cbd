defaults: {time-limit: 600, memory-limit: 4G, define: {PATIENCE: 2}}
jobs:
  - model: examples/fischer.xta
    queries: &q ["A[] not deadlock", "E<> P(1).cs"]
    define: {N: [4, 6]}
    expect: [satisfied, violated]
  - {model: "examples/*.{xml,tck}", command: explore, distributed: true, checkpoint: false}
  - {model: [examples/fischer.xta], query-file: examples/fischer.q, order: dfs, non-zeno: true}
  - {model: examples/press.tck, labels: [a, b]}
