# foliot campaign examples/campaign.yaml -o results
defaults: {time-limit: 600, memory-limit: 1G}
jobs:
  - model: fischer.xta
    query-file: fischer.q
    define: {N: [4, 6, 8, 9]}

  # With too little patience the protocol must fail.
  - model: fischer.xta
    queries: ["A[] not (P(1).cs and P(2).cs)"]
    define: {N: [4, 6, 8, 9], PATIENCE: 1}
    expect: violated

  - model: train-gate.xml # its own queries

  - model: "*.{xml,tck}"
    command: explore
