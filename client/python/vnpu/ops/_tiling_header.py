"""The host's tiling structs, written out again for the kernel."""
from __future__ import annotations

from ._definition import Definition

# Kernels get these structs from kernel_tiling.h.
_LIBRARIES = "AscendC::tiling::"


def tiling_header(definition: Definition, key: int) -> str:
    """For `vnpu cc --tiling-header`, which hands on the structs that the kernel does not define."""
    structs = definition.tiling_structs
    default = structs.get(f"{definition.name}_{key}") or structs.get(definition.name)
    own = [name for name in definition.tiling_fields if not name.startswith(_LIBRARIES)]
    # A kernel knows no namespaces, so of two structs with one name the operator's own comes first.
    registered = {struct for name, struct in structs.items() if name.startswith(definition.name)}
    own.sort(key=lambda name: (name != default, name not in registered))
    lines = []
    for struct in own:
        lines.append(f"BEGIN_TILING_DATA_DEF({_unqualified(struct)})")
        for name, kind, count in definition.tiling_fields[struct]:
            if count:
                lines.append(f"TILING_DATA_FIELD_DEF_ARR({_unqualified(kind)}, {count}, {name});")
            elif "::" in kind or kind in definition.tiling_fields:
                lines.append(f"TILING_DATA_FIELD_DEF_STRUCT({_unqualified(kind)}, {name});")
            else:
                lines.append(f"TILING_DATA_FIELD_DEF({kind}, {name});")
        lines.append("END_TILING_DATA_DEF;")
    if default:
        lines.append(f"REGISTER_TILING_DATA_CLASS({definition.name}, {_unqualified(default)})")
    return "".join(f"{line}\n" for line in lines)


def _unqualified(name: str) -> str:
    return name.rpartition("::")[2]
