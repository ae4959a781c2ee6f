"""What an operator's build files say of it. They are read, not run, so variables are unknown."""
from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

from ._types import Chip

_KEYWORDS = {"ACLNNTYPE", "AUTO_SYNC", "COMPUTE_UNIT", "COMPUTE_UNITS", "DEPENDENCIES", "DIR",
             "DISABLE_IN_OPP", "HOSTNAME", "IMPL_MODE", "KERNEL_DIR", "KERNEL_FILE", "KERNEL_SRC",
             "MODE", "OPTIONS", "OPTYPE", "OP_NAME", "OP_TYPE", "SIMPLIFIED_KEY", "TILING_DIR"}
_NO_AUTO_SYNC = "--cce-auto-sync=off"


@dataclass
class KernelSettings:
    source: str = ""  # From op_kernel.
    options: list[str] = field(default_factory=list)


def dependencies_of(folder: Path) -> list[str]:
    return [name for _, words in _calls(folder) for name in words.get("DEPENDENCIES", [])]


def kernel_settings(folder: Path, root: Path, operator: str, chip: Chip) -> KernelSettings:
    settings = KernelSettings(options=_listed_options(root, operator, chip))
    for command, words in _calls(folder):
        if not _applies(command, words, operator, chip):
            continue
        source = words.get("KERNEL_SRC") or words.get("KERNEL_FILE")
        if source:
            settings.source = "/".join(words.get("KERNEL_DIR", []) + source)
        if [word.lower() for word in words.get("AUTO_SYNC", [])] == ["false"]:
            settings.options.append(_NO_AUTO_SYNC)
        settings.options += [word for word in words.get("OPTIONS", [])
                             if word.startswith(("-D", "--cce-auto-sync=")) and "$" not in word]
    return settings


def _applies(command: str, words: dict[str, list[str]], operator: str, chip: Chip) -> bool:
    operators_by_command: dict[str, list[str]] = {
        "add_kernel_sources": [],
        "npu_op_kernel_sources": words.get("OP_TYPE", []),
        "npu_op_kernel_options": words[""][1:],
        "add_ops_compile_options": words.get("OP_NAME", words[""])}
    named = operators_by_command.get(command)
    if named is None or (named and not {operator, "ALL"}.intersection(named)):
        return False
    socs = words.get("COMPUTE_UNITS") or words.get("COMPUTE_UNIT") or chip.socs
    return any(soc.lower() in chip.socs for soc in socs)


def _calls(folder: Path) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Each command with its words by keyword. Those before the first keyword are under ""."""
    for place in folder, folder / "op_host", folder / "op_kernel":
        if not (place / "CMakeLists.txt").is_file():
            continue
        text = re.sub(r"#.*", "", (place / "CMakeLists.txt").read_text("utf-8", errors="replace"))
        for command, arguments in re.findall(r"(\w+)\s*\(([^()]*)\)", text):
            current: list[str] = []
            words = {"": current}
            for word in arguments.replace('"', " ").split():
                if word in _KEYWORDS:
                    current = words.setdefault(word, [])
                else:
                    current.append(word)
            yield command.lower(), words


def _listed_options(root: Path, operator: str, chip: Chip) -> list[str]:
    """The vendor's repositories keep some operators' settings in one list."""
    listing = root / "scripts/kernel/binary_config/ascendc_config.json"
    options = []
    for entry in json.loads(listing.read_bytes()) if listing.is_file() else []:
        for soc in chip.socs:
            if entry.get("name") == operator and soc in entry.get("compute_units", []):
                auto_sync = entry.get("auto_sync")
                if (auto_sync.get(soc) if isinstance(auto_sync, dict) else auto_sync) is False:
                    options.append(_NO_AUTO_SYNC)
    return options
