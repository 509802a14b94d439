"""Fuzzy trees: systems that feed other systems, joined into one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from fuzzgen.model.errors import ModelError
from fuzzgen.model.renaming import renamed
from fuzzgen.model.system import System
from fuzzgen.model.variables import Input, Output, require_distinct


def connect(
    name: str, systems: Sequence[System], links: Mapping[str, str], *, expose: Collection[str] = ()
) -> System:
    """Join systems, each listed after those that feed it.

    `links` maps an input to the output that feeds it, both written "system.variable". An output
    that feeds an input is no result unless `expose` names it. A variable keeps its own name unless
    another system uses that too; then it is named "system.variable".
    """
    require_distinct("systems", (system.name for system in systems))
    plain = {f"{s.name}.{v.name}": v.name for s in systems for v in s.inputs + s.outputs}
    for path in (*links, *links.values(), *expose):
        if path not in plain:
            raise ModelError(f"there is no variable {path!r}; the variables are {', '.join(plain)}")
    unlinked = [short for path, short in plain.items() if path not in links]
    names = {
        path: path if unlinked.count(short) > 1 or path in links else short
        for path, short in plain.items()
    }
    feeds = {names[target]: names[source] for target, source in links.items()}
    hidden = set(feeds.values()) - {names[path] for path in expose}
    parts = [
        renamed(s, {v.name: names[f"{s.name}.{v.name}"] for v in s.inputs + s.outputs})
        for s in systems
    ]
    inputs: list[Input] = [v for part in parts for v in part.inputs]
    outputs: list[Output] = [v for part in parts for v in part.outputs]
    if wrong := sorted(set(feeds) - {variable.name for variable in inputs}):
        raise ModelError(f"{wrong[0]!r} is an output, so nothing can feed it")
    stacks = {system.stack for system in systems if system.type > 1}
    if len(stacks) > 1:
        raise ModelError("the uncertain systems of one tree must have the same type and slices")
    return System(
        name,
        tuple(replace(v, source=feeds.get(v.name, v.source)) for v in inputs),
        tuple(replace(v, hidden=v.hidden or v.name in hidden) for v in outputs),
        tuple(block for part in parts for block in part.blocks),
        tuple(decision for part in parts for decision in part.decisions),
        next(iter(stacks), None),
    )
