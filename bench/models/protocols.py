"""Families of communication protocols."""

from .network import If, Network
from .resources import add_queue


def csmacd(stations: int) -> Network:
    """CSMA/CD on a 10 Mbit/s bus: a station that has sent for a round trip has it alone."""
    frame, delay = 808, 26
    network = Network(forbidden=["established1", "starting2"], broadcasts=["jam"])
    y = network.clock("y")
    bus = network.process("Bus")
    bus.location("idle")
    bus.location("active")
    bus.location("collision", f"{y} < {delay}")
    bus.edge("idle", "active", sync="begin?", do=[f"{y} = 0"])
    bus.edge("active", "idle", sync="finish?")
    bus.edge("active", "active", f"{y} >= {delay}", sync="busy!")
    bus.edge("active", "collision", f"{y} < {delay}", sync="begin?", do=[f"{y} = 0"])
    bus.edge("collision", "idle", sync="jam!")
    for i in range(1, stations + 1):
        x = network.clock(f"x{i}")
        station = network.process(f"Station{i}")
        station.location("quiet")
        station.location("starting", f"{x} <= {2 * delay}", label=f"starting{i}")
        station.location("established", f"{x} <= {frame}", label=f"established{i}")
        station.location("backoff", f"{x} < {2 * delay}")
        for source in ("quiet", "backoff"):
            station.edge(source, "starting", sync="begin!", do=[f"{x} = 0"])
            station.edge(source, "backoff", sync="busy?", do=[f"{x} = 0"])
        for source in ("starting", "backoff"):
            station.edge(source, "backoff", sync="jam?", do=[f"{x} = 0"])
        station.edge("starting", "established", f"{x} >= {2 * delay}")
        station.edge("established", "quiet", f"{x} >= {frame}", sync="finish!")
    return network


def fddi(stations: int) -> Network:
    """FDDI's timed token: a fixed allowance, then more for as long as the token is early."""
    allowance, rotation = 20, 50 * stations
    network = Network(forbidden=["sending1", "sending2"])
    ring = network.process("Ring")
    for i in range(1, stations + 1):
        ring.location(f"to{i}", kind="urgent")
        ring.location(f"at{i}")
        ring.edge(f"to{i}", f"at{i}", sync=f"token{i}!")
        ring.edge(f"at{i}", f"to{i % stations + 1}", sync=f"release{i}?")

        x = network.clock(f"x{i}")
        # Two timers take turns: one starts when the token comes, while the other is still read.
        timers = [network.clock(f"even{i}"), network.clock(f"odd{i}")]
        station = network.process(f"Station{i}")
        for turn in (0, 1):
            idle, fixed, extra = f"idle{turn}", f"fixed{turn}", f"extra{turn}"
            timer, done = timers[1 - turn], f"idle{1 - turn}"
            station.location(idle)
            station.location(fixed, f"{x} <= {allowance}", label=f"sending{i}")
            station.location(extra, f"{timer} <= {rotation}", label=f"sending{i}")
            station.edge(idle, fixed, sync=f"token{i}?", do=[f"{x} = 0", f"{timers[turn]} = 0"])
            station.edge(fixed, done, f"{x} >= {allowance} && {timer} >= {rotation}",
                         sync=f"release{i}!")
            station.edge(fixed, extra, f"{x} >= {allowance} && {timer} < {rotation}")
            station.edge(extra, done, sync=f"release{i}!")
    return network


def fire_alarm(sensors: int) -> Network:
    """Wireless sensors report in their own time slots, and all start a new cycle at once."""
    slot = 10
    cycle = slot * sensors
    network = Network(forbidden=["on_air1", "on_air2"])
    central = network.process("Central")
    central.location("listening")
    central.edge("listening", "listening", sync="alive?")
    central.edge("listening", "listening", sync="acknowledge!")
    for i in range(1, sensors + 1):
        start = slot * (i - 1)
        x = network.clock(f"x{i}")
        sensor = network.process(f"Sensor{i}")
        sensor.location("early", f"{x} <= {start + 1}")
        sensor.location("sending", f"{x} <= {start + 5}", label=f"on_air{i}")
        sensor.location("listening", f"{x} <= {start + 9}", label=f"on_air{i}")
        sensor.location("asleep", f"{x} <= {cycle}")
        sensor.edge("early", "sending", f"{x} >= {start + 1}")
        sensor.edge("sending", "listening", sync="alive!")
        sensor.edge("listening", "asleep", sync="acknowledge?")
        sensor.edge("listening", "asleep", f"{x} >= {start + 9}")
        sensor.edge("asleep", "early", f"{x} >= {cycle}", do=[f"{x} = 0"])
    return network


def leader_election(nodes: int) -> Network:
    """Chang and Roberts's election on a ring of one-place links. It has no clocks."""
    network = Network(forbidden=["usurper"])
    network.integer("link", nodes, nodes)
    for i in range(1, nodes + 1):
        # Numbers fall along the ring, which is the order that takes the most messages.
        inbox, outbox = f"link[{i % nodes}]", f"link[{i - 1}]"
        node = network.process(f"Node{i}")
        node.location("asleep")
        node.location("candidate")
        node.location("beaten")
        node.location("leader", label="usurper" if i < nodes else "")
        node.edge("asleep", "candidate", f"{outbox} == 0", do=[f"{outbox} = {i}"])
        node.edge("candidate", "leader", f"{inbox} == {i}", do=[f"{inbox} = 0"])
        for source in ("asleep", "candidate", "beaten"):
            node.edge(source, "beaten", f"{inbox} > {i} && {outbox} == 0",
                      do=[f"{outbox} = {inbox}", f"{inbox} = 0"])
        for source in ("candidate", "beaten"):
            node.edge(source, source, f"{inbox} > 0 && {inbox} < {i}", do=[f"{inbox} = 0"])
    return network


def sliding_window(window: int) -> Network:
    """Go-back-N over two lossy queues: the receiver never takes an old frame for a new one.

    A frame holds its payload, a counter. The protocol sees only that modulo `window + 1`.
    """
    numbers, timeout = window + 1, 3 * window
    payloads = 2 * numbers
    network = Network(forbidden=["corrupt"])
    append_frame, remove_frame = add_queue(network, "frames", window, payloads - 1)
    append_ack, remove_ack = add_queue(network, "acks", window, numbers - 1)
    network.integer("oldest", payloads - 1)
    network.integer("sent", window)
    network.integer("expected", payloads - 1)
    slide = network.procedure("slide", ["count"],
                              f"oldest = (oldest + count) % {payloads}",
                              If("count > sent", ["count = sent"]), "sent = sent - count")
    acknowledge = network.procedure(
        "acknowledge", [], If(f"acks_length < {window}", [append_ack(f"expected % {numbers}")]))

    timer, gap = network.clock("timer"), network.clock("gap")
    sender = network.process("Sender")
    sender.location("running", f"{timer} <= {timeout}")
    sender.edge("running", "running", f"sent < {window} && frames_length < {window} && {gap} >= 1",
                do=[append_frame(f"(oldest + sent) % {payloads}"), "sent = sent + 1", f"{gap} = 0"])
    sender.edge("running", "running", "acks_length > 0",
                do=[slide(f"(acks[0] + {payloads} - oldest) % {numbers}"), remove_ack(0),
                    f"{timer} = 0"])
    sender.edge("running", "running", f"{timer} >= {timeout}", do=["sent = 0", f"{timer} = 0"])

    receiver = network.process("Receiver")
    receiver.location("running")
    receiver.location("corrupt", label="corrupt")
    in_order = f"frames_length > 0 && frames[0] % {numbers} == expected % {numbers}"
    receiver.edge("running", "corrupt", f"{in_order} && frames[0] != expected")
    receiver.edge("running", "running", in_order,
                  do=[remove_frame(0), f"expected = (expected + 1) % {payloads}", acknowledge()])
    receiver.edge("running", "running", in_order.replace("==", "!="),
                  do=[remove_frame(0), acknowledge()])

    medium = network.process("Medium")
    medium.location("lossy")
    for position in range(window):
        medium.edge("lossy", "lossy", f"frames_length > {position}", do=[remove_frame(position)])
        medium.edge("lossy", "lossy", f"acks_length > {position}", do=[remove_ack(position)])
    return network


def watchdog_ring(nodes: int) -> Network:
    """A numbered token goes round, and every node times its absence: all clocks stay active.

    It is one process, because TChecker's start-up is quadratic in locations times clocks.
    """
    shortest, longest, laps = 1, 2, 16
    network = Network(forbidden=["alarm"])
    network.integer("lap", laps - 1)
    network.integer("coming", nodes - 1)
    hop = network.clock("hop")
    ring = network.process("Ring")
    ring.location("running", f"{hop} <= {longest}")
    ring.location("alarm", label="alarm")
    for i in range(nodes):
        x = network.clock(f"x{i}")
        count_lap = [f"lap = (lap + 1) % {laps}"] if i == nodes - 1 else []
        ring.edge("running", "running",
                  f"coming == {i} && {hop} >= {shortest} && {x} <= {longest * nodes}",
                  do=[f"{hop} = 0", f"{x} = 0", f"coming = {(i + 1) % nodes}", *count_lap])
        ring.edge("running", "alarm", f"{x} > {longest * nodes}")
    return network
