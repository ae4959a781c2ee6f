"""Findings as objects. docs/reports.md describes their fields."""
from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, Mapping


@dataclass(frozen=True)
class Site:
    """A line that has a part in a finding."""

    file: str
    line: int
    text: str
    function: str
    core: str
    pipe: str
    note: str

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Site:
        texts = {name: fields.get(name, "")
                 for name in ("file", "text", "function", "core", "pipe", "note")}
        return cls(line=fields.get("line", 0), **texts)


@dataclass(frozen=True)
class Finding:
    """One thing that a launch did wrong. `json` has every field of the report."""

    kind: str
    severity: str
    message: str
    fix: str
    kernel: str
    count: int
    sites: tuple[Site, ...]
    json: Mapping[str, Any] = field(repr=False, compare=False)

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Finding:
        texts = {name: fields.get(name, "")
                 for name in ("kind", "severity", "message", "fix", "kernel")}
        return cls(count=int(fields.get("count", 1)), json=fields, **texts,
                   sites=tuple(map(Site.from_json, fields.get("sites", ()))))


def findings_in(report: str) -> list[Finding]:
    return [Finding.from_json(fields) for fields in json.loads(report).get("findings", ())]
