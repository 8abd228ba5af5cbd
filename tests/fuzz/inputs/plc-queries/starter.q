A[] not (motor.star and motor.delta)
A[] motor.delta imply (not recent(motor.star, 200ms))
rose(running) --> (motor.delta or stop) within 1650ms
E<> motor.phase == gap
A<> held(prev(start) or fell(stop), 1s) // comment
