"""Adding the face to one service's PAM file, and taking it out again.

The added block holds no jump, so deleting any of its lines by hand leaves a stack that works. A
face ends the stack there, and so the block first repeats the checks that it would pass by.
"""

import re
from collections.abc import Iterator, Sequence

from shadeface.errors import ShadefaceError
from shadeface.host import pam_rules as rules
from shadeface.host.pam_files import PamFiles
from shadeface.host.pam_rules import FACE, Rule, parse, split_lines, walk

MARK = "# added by shadeface"
_FACE_RULE = f"auth [success=done cred_insufficient=die default=ignore] {FACE}.so"
_SUCCEEDED_RULE = f"auth [default=ignore] {FACE}.so {rules.SUCCEEDED}"
# These ask nothing and count nothing, so they can run twice.
_REPEATABLE = (
    *("pam_nologin", "pam_shells", "pam_securetty", "pam_succeed_if", "pam_usertype"),
    *("pam_access", "pam_listfile", "pam_localuser", "pam_wheel"),
    *("pam_sepermit", "pam_selinux_permit"),
)


class UnfitStackError(ShadefaceError):
    """A service that cannot take a face without weakening it."""


def with_face(files: PamFiles, service: str, options: Sequence[str] = ()) -> str:
    """The new text of a service's file."""
    if (files.folder / service).is_symlink():
        raise UnfitStackError("its file is a link, which another program manages")
    text = files.own_text(service)
    if text is None:
        text = _deferring_to(files.vendor_file(service))
    files = files.edited({service: text})
    own, lines = parse(text), split_lines(text)

    asking = next((i for i, rule in enumerate(own) if rules.password_in(files.expand(rule))), None)
    if asking is None:
        raise UnfitStackError("it asks for no password")
    for rule in reversed(own[: asking + 1]):
        before, after = lines[: rule.lines.start], lines[rule.lines.start :]
        trial = files.edited({service: "".join([*before, *_marked(_FACE_RULE), *after])})
        if keeps_jumps(files, trial):
            break
    else:
        raise UnfitStackError("another file jumps over its rules")

    repeated = _to_repeat(trial.stack(service))
    face = " ".join([_FACE_RULE, *options])
    end = own[-1].lines.stop
    if _only_success_reaches_the_end(files.stack(service)) and lines[end - 1].endswith("\n"):
        after.insert(end - len(before), *_marked(" ".join([_SUCCEEDED_RULE, *options])))
    else:
        face += f" {rules.SUCCEEDED_AT_SETCRED}"
    return "".join([*before, *_marked(*repeated, face), *after])


def without_face(files: PamFiles, service: str, *, unmarked_too: bool) -> str | None:
    """The file's text with its jumps mended; None if it is not needed, or there is none."""
    text = files.own_text(service)
    if text is None:
        return None
    own, lines = parse(text), split_lines(text)

    def goes(rule: Rule) -> bool:
        # Taking out a face that is required could leave a stack that admits anyone.
        spare = rule.name == FACE and rule.actions["default"] == "ignore"
        return _is_marked(lines[rule.lines.start]) or (unmarked_too and spare)

    going = [goes(rule) for rule in own for _ in files.expand(rule)]
    kept = ["" if _is_marked(line) else line for line in lines]
    position = 0
    for rule in own:
        position += len(files.expand(rule))
        span = slice(rule.lines.start, rule.lines.stop)
        if goes(rule):
            kept[span] = [""] * len(rule.lines)
        elif any(any(going[position : position + jump]) for jump in rule.jumps):
            mended = _shortened("".join(lines[span]), going[position:])
            kept[span] = [mended, *[""] * (len(rule.lines) - 1)]
    text = "".join(kept)
    return None if text == _deferring_to(files.vendor_file(service)) else text


def keeps_jumps(before: PamFiles, after: PamFiles) -> bool:
    """Whether every jump of every service still leads to the same rule."""
    return all(
        list(_landings(before.stack(name))) == list(_landings(after.stack(name)))
        for name in before.names()
    )


def _landings(stack: Sequence[Rule]) -> Iterator[list[tuple[str, ...]]]:
    """For each jump, the other modules' rules that it passes over."""
    for position, rule in enumerate(stack, start=1):
        for jump in rule.jumps if rule.name != FACE else ():
            yield [other.call for other in stack[position : position + jump] if other.name != FACE]
        yield from _landings(rule.substack)


def _shortened(text: str, going: Sequence[bool]) -> str:
    def shorter(match: re.Match[str]) -> str:
        jump = int(match[2])
        return match[1] + str(jump - sum(going[:jump]) or "ignore")

    control, bracket, rest = text.partition("]")
    return re.sub(r"(=\s*)(\d+)", shorter, control) + bracket + rest


def _to_repeat(stack: Sequence[Rule]) -> list[str]:
    certain = list(rules.always_run(stack))
    repeated = []
    for rule in rules.skipped_by_face(stack):
        movable = any(rule is other for other in certain) and not rule.jumps
        repeatable = rule.name in _REPEATABLE or {"pam_faillock", "preauth"} <= set(rule.call)
        if rule.is_check and not (movable and repeatable):
            raise UnfitStackError(f"a face would get round {rule.name}")
        if rule.is_check or (movable and rule.name in rules.SETTERS):
            repeated.append(rule.text)
    return repeated


def _only_success_reaches_the_end(stack: Sequence[Rule]) -> bool:
    """As in Debian's shape: each failure dies at once, and no success leaves early."""
    return any(rule.name == "pam_permit" for rule in rules.always_run(stack)) and not any(
        rule.substack or (rule.name != "pam_permit" and {"bad", "done"} & {*rule.actions.values()})
        for rule in walk(stack)
    )


def _deferring_to(vendor_file: str | None) -> str:
    """Unlike a copy, this follows the vendor's updates."""
    kinds = ("auth", "account", "password", "session")
    includes = "".join(f"{kind} include {vendor_file}\n" for kind in kinds)
    return f"#%PAM-1.0\n# `shadeface disable` deletes this file, unless it is edited.\n{includes}"


def _marked(*texts: str) -> list[str]:
    return [f"{text}  {MARK}\n" for text in texts]


def _is_marked(line: str) -> bool:
    return line.rstrip().endswith(MARK)
