// Two lines, each with a pump and two valves, feed one outlet; one line is on standby.
// foliot check examples/plc/water.xml examples/plc/water.q --cycle 100ms

// 1. The two pumps never run together.
A[] not (L1_pump and L2_pump)

// 2. A general failure stops and shuts everything.
A[] SP_fail imply not (L1_pump or L2_pump or L1_up or L2_up or L1_down or L2_down or Out_valve or Bf_valve)

// 3. The failure of a pump stops its line.
A[] (L1_fail imply not (L1_pump or L1_up or L1_down)) and (L2_fail imply not (L2_pump or L2_up or L2_down))

// 4. The standby pump takes over. This fails as worded, since its valve must open first.
A[] (L1_fail and not L2_fail and not SP_fail and (H_flow or L_flow)) imply L2_pump

// 5. Low demand alone opens the return valve. This fails as worded, since no pump need be running.
A[] (L_flow and not H_flow) imply Bf_valve

// 6. A pump starts only after its valve has been open for 5 s.
A[] (L1_pump imply held(L1_up, 5s)) and (L2_pump imply held(L2_up, 5s))

// 4 and 5 as the program meets them.
A[] held(L1_fail and not L2_fail and not SP_fail and (H_flow or L_flow), 5s) imply L2_pump
A[] (L_flow and not H_flow and (L1_pump or L2_pump)) imply Bf_valve
