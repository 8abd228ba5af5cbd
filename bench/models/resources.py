"""Families in which processes compete for resources."""

from .network import Network, Procedure, While


def fischer(processes: int) -> Network:
    """Fischer's mutual exclusion: write your number, wait out any rival's write, and read it."""
    write_time = 10
    network = Network(forbidden=["critical1", "critical2"])
    network.integer("turn", processes)
    for i in range(1, processes + 1):
        x = network.clock(f"x{i}")
        process = network.process(f"P{i}")
        process.location("idle")
        process.location("writing", f"{x} <= {write_time}")
        process.location("waiting")
        process.location("critical", label=f"critical{i}")
        process.edge("idle", "writing", "turn == 0", do=[f"{x} = 0"])
        process.edge("writing", "waiting", do=[f"{x} = 0", f"turn = {i}"])
        process.edge("waiting", "writing", "turn == 0", do=[f"{x} = 0"])
        process.edge("waiting", "critical", f"{x} > {write_time} && turn == {i}")
        process.edge("critical", "idle", do=["turn = 0"])
    return network


def add_queue(network: Network, name: str, capacity: int,
              maximum: int) -> tuple[Procedure, Procedure]:
    """Declares the array `name` and `name_length`. Gives append(value) and remove(position)."""
    length = f"{name}_length"
    network.integer(name, maximum, capacity)
    network.integer(length, capacity)
    append = network.procedure(f"{name}_append", ["value"],
                               f"{name}[{length}] = value", f"{length} = {length} + 1")
    remove = network.procedure(
        f"{name}_remove", ["at"],
        f"{length} = {length} - 1",
        While(f"at < {length}", [f"{name}[at] = {name}[at + 1]", "at = at + 1"]),
        f"{name}[{length}] = 0")
    return append, remove


def _add_train(network: Network, i: int) -> None:
    x = network.clock(f"x{i}")
    train = network.process(f"Train{i}")
    train.location("far")
    train.location("near", f"{x} <= 20")
    train.location("stopped")
    train.location("starting", f"{x} <= 15")
    train.location("crossing", f"{x} <= 5", label=f"crossing{i}")
    train.edge("far", "near", sync=f"approach{i}!", do=[f"{x} = 0"])
    train.edge("near", "crossing", f"{x} >= 10", do=[f"{x} = 0"])
    train.edge("near", "stopped", f"{x} <= 10", sync=f"stop{i}?")
    train.edge("stopped", "starting", sync=f"go{i}?", do=[f"{x} = 0"])
    train.edge("starting", "crossing", f"{x} >= 7", do=[f"{x} = 0"])
    train.edge("crossing", "far", f"{x} >= 3", sync="leave!")


def train_gate(trains: int) -> Network:
    """Trains share a bridge. The gate stops all but the first, and restarts them in order."""
    network = Network(forbidden=["crossing1", "crossing2"])
    append, remove = add_queue(network, "queue", trains, trains)
    gate = network.process("Gate")
    gate.location("free")
    gate.location("taken")
    gate.location("stopping", kind="committed")
    gate.edge("taken", "free", sync="leave?", do=[remove(0)])
    for i in range(1, trains + 1):
        _add_train(network, i)
        gate.edge("free", "taken", "queue_length == 0", sync=f"approach{i}?", do=[append(i)])
        gate.edge("free", "taken", f"queue[0] == {i}", sync=f"go{i}!")
        gate.edge("taken", "stopping", sync=f"approach{i}?", do=[append(i)])
        gate.edge("stopping", "taken", f"queue[queue_length - 1] == {i}", sync=f"stop{i}!")
    return network


def philosophers(seats: int) -> Network:
    """Dining philosophers who put the left fork back if the right one does not come in time."""
    patience, meal = 3, 10
    network = Network(forbidden=["eating1", "eating2"])
    for i in range(1, seats + 1):
        left, right = i, i % seats + 1
        x = network.clock(f"x{i}")
        diner = network.process(f"Philosopher{i}")
        diner.location("thinking")
        diner.location("hungry", f"{x} <= {patience}")
        diner.location("eating", f"{x} <= {meal}", label=f"eating{i}")
        diner.location("sated", kind="urgent")
        diner.edge("thinking", "hungry", sync=f"take{left}!", do=[f"{x} = 0"])
        diner.edge("hungry", "thinking", f"{x} >= {patience}", sync=f"put{left}!")
        diner.edge("hungry", "eating", sync=f"take{right}!", do=[f"{x} = 0"])
        diner.edge("eating", "sated", f"{x} >= {meal}", sync=f"put{right}!")
        diner.edge("sated", "thinking", sync=f"put{left}!")

        fork = network.process(f"Fork{i}")
        fork.location("free")
        fork.location("held")
        fork.edge("free", "held", sync=f"take{i}?")
        fork.edge("held", "free", sync=f"put{i}?")
    return network


def production_line(cells: int) -> Network:
    """Cells pass parts on with one shared crane, and scrap a part that waits too long for it."""
    cooling = 7
    network = Network(forbidden=["lifting1", "lifting2"])
    network.integer("tray", 1, cells)
    crane = network.process("Crane")
    crane.location("parked")
    crane.location("busy")
    crane.edge("parked", "busy", sync="acquire?")
    crane.edge("busy", "parked", sync="release?")
    for i in range(1, cells + 1):
        x = network.clock(f"x{i}")
        cell = network.process(f"Cell{i}")
        cell.location("empty")
        cell.location("working", f"{x} <= {4 + i % 3}")
        cell.location("finished", f"{x} <= {cooling}")
        cell.location("lifting", f"{x} <= 2", label=f"lifting{i}")
        # The line is a loop of trays, which the first cell empties whether or not a part came back.
        has_part = f"tray[{i - 1}] == 1" if i > 1 else ""
        cell.edge("empty", "working", has_part, do=[f"tray[{i - 1}] = 0", f"{x} = 0"])
        cell.edge("working", "finished", f"{x} >= 3", do=[f"{x} = 0"])
        cell.edge("finished", "empty", f"{x} >= {cooling}")
        cell.edge("finished", "lifting", f"tray[{i % cells}] == 0", sync="acquire!",
                  do=[f"{x} = 0"])
        cell.edge("lifting", "empty", f"{x} >= 1", sync="release!", do=[f"tray[{i % cells}] = 1"])
    return network


def job_shop(jobs: int) -> Network:
    """Each job visits every machine in an order of its own, against a deadline. It is acyclic."""
    machines = 3
    network = Network(forbidden=["job1_machine0", "job2_machine0"])
    network.integer("busy", 1, machines)
    in_time = f"{network.clock('elapsed')} <= {12 * jobs}"
    for i in range(1, jobs + 1):
        x = network.clock(f"x{i}")
        job = network.process(f"Job{i}")
        for step in range(machines):
            machine = (i + step * (1 if i % 2 else -1)) % machines
            duration = 2 + (5 * i + 3 * step) % 7
            job.location(f"before{step}")
            job.location(f"during{step}", f"{x} <= {duration}", label=f"job{i}_machine{machine}")
            job.edge(f"before{step}", f"during{step}", f"busy[{machine}] == 0 && {in_time}",
                     do=[f"busy[{machine}] = 1", f"{x} = 0"])
            job.edge(f"during{step}", f"before{step + 1}", f"{x} >= {duration}",
                     do=[f"busy[{machine}] = 0"])
        job.location(f"before{machines}")
    return network
