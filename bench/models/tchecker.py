"""Prints a network as TChecker text."""

from collections.abc import Iterator, Sequence

from .network import Call, If, Network, Process, Statement, While


def _statement(statement: Statement) -> str:
    match statement:
        case If(condition, body):
            return f"if {condition} then {_block(body)} end"
        case While(condition, body):
            return f"while {condition} do {_block(body)} end"
        case Call(procedure, arguments):
            bindings = [f"local {parameter} = {argument}" for parameter, argument
                        in zip(procedure.parameters, arguments, strict=True)]
            return _block([*bindings, *procedure.body])
        case _:
            return statement


def _block(statements: Sequence[Statement]) -> str:
    return "; ".join(map(_statement, statements))


def _event(sync: str) -> str:
    return sync.replace("!", "_send").replace("?", "_receive") or "tau"


def _attributes(flags: Sequence[str], **values: str) -> str:
    parts = [f"{flag}:" for flag in flags if flag]
    parts += [f"{key}:{value}" for key, value in values.items() if value]
    return "{" + " : ".join(parts) + "}" if parts else ""


def _process(process: Process) -> Iterator[str]:
    yield f"\nprocess:{process.name}"
    for index, location in enumerate(process.locations):
        flags = ["initial" if index == 0 else "", location.kind]
        yield (f"location:{process.name}:{location.name}"
               + _attributes(flags, invariant=location.invariant, labels=location.label))
    for edge in process.edges:
        yield (f"edge:{process.name}:{edge.source}:{edge.target}:{_event(edge.sync)}"
               + _attributes([], provided=edge.guard, do=_block(edge.updates)))


def _syncs(network: Network, channel: str) -> Iterator[str]:
    """The sender is listed first, because updates run in that order."""
    senders, receivers = network.users(f"{channel}!"), network.users(f"{channel}?")
    # TChecker would let an edge that is in no sync fire alone, where UPPAAL blocks it.
    if not senders or not receivers or set(senders) & set(receivers):
        raise ValueError(f"channel {channel} needs senders, and other processes as receivers")
    listeners = [f"{receiver}@{_event(channel + '?')}" for receiver in receivers]
    if channel in network.broadcasts:
        listeners = [":".join(f"{listener}?" for listener in listeners)]
    for sender in senders:
        for listener in listeners:
            yield f"sync:{sender}@{_event(channel + '!')}:{listener}"


def render(network: Network, name: str) -> str:
    lines = [f"# No reachable state has all of these labels: {','.join(network.forbidden)}",
             f"system:{name.replace('-', '_')}", "", "event:tau"]
    lines += [f"event:{_event(channel + end)}" for channel in network.channels() for end in "!?"]
    lines += [f"clock:1:{clock}" for clock in network.clocks]
    lines += [f"int:{integer.length or 1}:0:{integer.maximum}:0:{integer.name}"
              for integer in network.integers]
    for process in network.processes:
        lines += _process(process)
    lines.append("")
    for channel in network.channels():
        lines += _syncs(network, channel)
    return "\n".join(lines) + "\n"
