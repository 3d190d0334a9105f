"""The `auth` rules of a PAM file, and which of them libpam would run (pam.conf(5))."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

FACE = "pam_shadeface"
SUCCEEDED, SUCCEEDED_AT_SETCRED = "succeeded", "succeeded_at_setcred"

_PASSWORDS = (
    *("pam_unix", "pam_unix2", "pam_tcb", "pam_systemd_home"),
    *("pam_sss", "pam_ldap", "pam_krb5", "pam_winbind"),
)
# These run only for their effect, so a face that passes them by evades no check.
SETTERS = ("pam_env", "pam_group", "pam_cap")
_HARMLESS = (*SETTERS, "pam_permit", "pam_faildelay")

_KEYWORDS = {
    "required": "success=ok default=bad",
    "requisite": "success=ok default=die",
    "sufficient": "success=done default=ignore",
    "optional": "success=ok default=ignore",
    "include": "default=ignore",
    "substack": "default=ignore",
}
_RULE = re.compile(r"(-?auth)\s+(\[[^]]*]|\S+)\s+(\[[^]]*]|\S+)\s*(.*)", re.IGNORECASE)


class Rule(NamedTuple):
    kind: str
    control: str
    module: str  # for an include or a substack, the file
    arguments: str
    lines: range = range(0)
    substack: "Sequence[Rule]" = ()

    @property
    def text(self) -> str:
        return f"{self.kind} {self.control} {self.module} {self.arguments}".strip()

    @property
    def name(self) -> str:
        return self.module.strip("[]").rpartition("/")[2].removesuffix(".so")

    @property
    def call(self) -> tuple[str, ...]:
        return self.name, *self.arguments.split()

    @property
    def actions(self) -> dict[str, str]:
        pairs = re.findall(r"(\w+)\s*=\s*(\w+)", _KEYWORDS.get(self.control, self.control))
        return {"default": "bad"} | dict(pairs)

    @property
    def on_success(self) -> str:
        return self.actions.get("success", self.actions["default"])

    @property
    def jumps(self) -> list[int]:
        return [int(action) for action in self.actions.values() if action.isdecimal()]

    @property
    def can_refuse(self) -> bool:
        return not {"bad", "die"}.isdisjoint(self.actions.values())

    @property
    def is_face(self) -> bool:
        return self.name == FACE and SUCCEEDED not in self.call

    @property
    def is_password(self) -> bool:
        return self.name in _PASSWORDS and "require_cert_auth" not in self.call

    @property
    def is_check(self) -> bool:
        """Whether it can turn away someone who knows the password."""
        exempt = self.is_password or self.name in (FACE, *_HARMLESS) or "authsucc" in self.call
        return self.can_refuse and not exempt


def split_lines(text: str) -> list[str]:
    """Unlike `splitlines`, only where libpam splits."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def parse(text: str) -> list[Rule]:
    rules, joined, first = [], "", 0
    for number, line in enumerate(split_lines(text.removeprefix("\ufeff"))):
        content, comment, _ = line.partition("#")
        if not content.strip():
            continue
        first = first if joined else number
        joined += content.strip()
        if joined.endswith("\\") and not comment:
            joined = joined[:-1] + " "
            continue
        if match := _RULE.fullmatch(re.sub(r"^@include\b", "auth include", joined)):
            kind, control, module, arguments = match.groups()
            rules.append(Rule(kind, control.lower(), module, arguments, range(first, number + 1)))
        joined = ""
    return rules


def walk(stack: Sequence[Rule]) -> Iterator[Rule]:
    for rule in stack:
        yield rule
        yield from walk(rule.substack)


def face_in(stack: Sequence[Rule]) -> Rule | None:
    return next((rule for rule in walk(stack) if rule.is_face), None)


def password_in(stack: Sequence[Rule]) -> Rule | None:
    passwords = (rule for rule in walk(stack) if rule.is_password)
    return min(passwords, key=lambda rule: _PASSWORDS.index(rule.name), default=None)


def reports_success(stack: Sequence[Rule]) -> bool:
    """Whether the daemon hears of a right password, which ends a pause."""
    calls = (rule.call for rule in walk(stack) if rule.name == FACE)
    return any(SUCCEEDED in call or SUCCEEDED_AT_SETCRED in call for call in calls)


def skipped_by_face(stack: Sequence[Rule]) -> list[Rule]:
    """The rules that run after a right password, but not after a recognised face."""
    face, password = face_in(stack), password_in(stack)
    if face is None or password is None:
        return []
    met = {rule.call for rule in _path(stack, face)}
    return [rule for rule in _path(stack, password) if rule.call not in met]


def evaded_checks(stack: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in skipped_by_face(stack) if rule.is_check]


def always_run(stack: Sequence[Rule]) -> Iterator[Rule]:
    """The rules that no jump passes over, and that no kind of password makes needless."""
    reach = 0
    for rule in stack:
        if not reach:
            yield rule
            yield from always_run(rule.substack)
        if rule.is_password and rule.on_success == "done":
            return
        reach = max([reach - 1, 0, *rule.jumps])


def _path(stack: Sequence[Rule], passing: Rule) -> Iterator[Rule]:
    """The rules that run if only `passing` jumps or ends its stack."""
    skip = 0
    for rule in stack:
        if skip:
            skip -= 1
            continue
        yield rule
        yield from _path(rule.substack, passing)
        if rule is passing:
            if rule.on_success == "done":
                return
            skip = int(rule.on_success) if rule.on_success.isdecimal() else 0
