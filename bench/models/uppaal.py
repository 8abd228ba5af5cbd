"""Prints a network as UPPAAL XML, with a template for each process and the safety query."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .network import Call, If, Network, Process, Statement, While


def _simple(statement: str | Call) -> str:
    if isinstance(statement, Call):
        return f"{statement.procedure.name}({', '.join(statement.arguments)})"
    return statement


def _block(head: str, body: Sequence[Statement]) -> Iterator[str]:
    yield head + " {"
    for statement in body:
        if isinstance(statement, (If, While)):
            keyword = "if" if isinstance(statement, If) else "while"
            lines = list(_block(f"{keyword} ({statement.condition})", statement.body))
        else:
            lines = [_simple(statement) + ";"]
        yield from ("    " + line for line in lines)
    yield "}"


def _declarations(network: Network) -> Iterator[str]:
    for clock in network.clocks:
        yield f"clock {clock};"
    for integer in network.integers:
        dimension = f"[{integer.length}]" if integer.length else ""
        yield f"int[0, {integer.maximum}] {integer.name}{dimension};"
    for channel in network.channels():
        yield f"{'broadcast ' if channel in network.broadcasts else ''}chan {channel};"
    for procedure in network.procedures:
        parameters = ", ".join(f"int {parameter}" for parameter in procedure.parameters)
        yield from _block(f"void {procedure.name}({parameters})", procedure.body)


def _add_labels(owner: Element, **texts: str) -> None:
    for kind, text in texts.items():
        if text:
            SubElement(owner, "label", kind=kind).text = text


def _template(process: Process) -> Element:
    template = Element("template")
    SubElement(template, "name").text = process.name
    for location in process.locations:
        element = SubElement(template, "location", id=f"{process.name}_{location.name}")
        SubElement(element, "name").text = location.name
        _add_labels(element, invariant=location.invariant)
        if location.kind:
            SubElement(element, location.kind)
    SubElement(template, "init", ref=f"{process.name}_{process.locations[0].name}")
    for edge in process.edges:
        element = SubElement(template, "transition")
        SubElement(element, "source", ref=f"{process.name}_{edge.source}")
        SubElement(element, "target", ref=f"{process.name}_{edge.target}")
        _add_labels(element, guard=edge.guard, synchronisation=edge.sync,
                    assignment=", ".join(map(_simple, edge.updates)))
    return template


def _safety_query(network: Network) -> str:
    def somewhere(label: str) -> str:
        return " || ".join(f"{process.name}.{location.name}" for process in network.processes
                           for location in process.locations if location.label == label)

    return "A[] not (" + " && ".join(f"({somewhere(label)})" for label in network.forbidden) + ")"


def render(network: Network, name: str) -> str:
    root = Element("nta")
    SubElement(root, "declaration").text = "\n".join([f"// {name}", *_declarations(network)])
    root.extend(_template(process) for process in network.processes)
    names = ", ".join(process.name for process in network.processes)
    SubElement(root, "system").text = f"system {names};"
    query = SubElement(SubElement(root, "queries"), "query")
    SubElement(query, "formula").text = _safety_query(network)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
