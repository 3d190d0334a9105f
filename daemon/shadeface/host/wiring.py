"""Planning and making the changes to PAM that some uses need."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from shadeface.configuration import Configuration
from shadeface.errors import ShadefaceError
from shadeface.host import pam_profiles
from shadeface.host.pam_edits import UnfitStackError, keeps_jumps, with_face, without_face
from shadeface.host.pam_files import PamFiles
from shadeface.host.pam_profiles import SHARED_FILE
from shadeface.host.pam_rules import evaded_checks, face_in, reports_success, walk
from shadeface.host.texts import replace_text
from shadeface.uses import SERVICES, Use


@dataclass(frozen=True)
class Wiring:
    before: PamFiles
    after: PamFiles
    profiles: bool = False  # whether pam-auth-update writes the common files
    unfit: dict[str, str] = field(default_factory=dict)  # why each such service is left out

    def changes(self) -> Iterator[tuple[str, str | None, str | None]]:
        """Each file's name, old text and new text."""
        for name, new in sorted(self.after.edits.items()):
            if new != (old := self.before.own_text(name)):
                yield name, old, new


def services_for(files: PamFiles, uses: Collection[Use], configuration: Configuration) -> list[str]:
    """Those that are installed."""
    wanted = {*(service for use in uses for service in SERVICES[use])}
    wanted.update(configuration.extra_services)
    if Use.LOCK_SCREEN in uses:
        wanted.update(configuration.extra_lock_screens)
    # A scan on each move of the mouse is the user's own choice (docs/desktops.md).
    return sorted(wanted.intersection(files.names()) - {SHARED_FILE, "kde-fingerprint"})


def plan(files: PamFiles, uses: Collection[Use], configuration: Configuration) -> Wiring:
    services = services_for(files, uses, configuration)
    clean = _stripped(files, files.names(), unmarked_too=False)

    if _shared_file_serves(clean, clean, services):
        return Wiring(files, clean)
    common = pam_profiles.rehearse(files)
    if common and _shared_file_serves(clean, clean.edited(common), services):
        return Wiring(files, clean.edited(common), profiles=True)
    return _service_by_service(files, _stripped(clean, [SHARED_FILE], unmarked_too=True), services)


def apply(wiring: Wiring) -> None:
    changes = list(wiring.changes())
    # Lines go before others come, so that no service scans twice in between.
    for name, _, new in sorted(changes, key=lambda change: change[0] != SHARED_FILE):
        if not (wiring.profiles and name.startswith("common-")):
            replace_text(wiring.before.folder / name, new)
    if wiring.profiles:
        pam_profiles.switch(wiring.before.root, on=True)


def unwire(files: PamFiles) -> list[str]:
    """Returns the services that still ask for a face, because it is all that guards them."""
    if pam_profiles.is_managed(files.root) and pam_profiles.is_in_shared_file(files):
        with suppress(ShadefaceError):  # as while apt holds debconf; the edit below does as well
            pam_profiles.switch(files.root, on=False)
    apply(Wiring(files, _stripped(files, files.names(), unmarked_too=True)))
    return [name for name in files.names() if face_in(files.stack(name))]


def _shared_file_serves(before: PamFiles, after: PamFiles, services: Collection[str]) -> bool:
    shared = after.stack(SHARED_FILE)
    return (
        pam_profiles.is_in_shared_file(after)
        and sum(rule.is_face for rule in walk(shared)) == 1
        and reports_success(shared)
        and keeps_jumps(before, after)
        and not any(evaded_checks(after.stack(service)) for service in services)
    )


def _service_by_service(files: PamFiles, after: PamFiles, services: Collection[str]) -> Wiring:
    unfit = {}
    # i3lock includes login, and sudo-i sudo. Those go first, and then serve both.
    for service in sorted(services, key=lambda name: name not in ("login", "sudo")):
        if face_in(after.stack(service)):
            continue
        face = face_in(files.stack(service))
        options = [word for word in face.call if word.startswith("timeout=")] if face else []
        try:
            trial = after.edited({service: with_face(after, service, options)})
            _check_other_services(after, trial, services)
            after = trial
        except UnfitStackError as error:
            unfit[service] = str(error)
    return Wiring(files, after, unfit=unfit)


def _check_other_services(before: PamFiles, after: PamFiles, services: Collection[str]) -> None:
    """Those that include the edited file."""
    for service in services:
        evaded = evaded_checks(after.stack(service))
        if len(evaded) > len(evaded_checks(before.stack(service))):
            raise UnfitStackError(f"a face would get round {evaded[0].name} in {service}")


def _stripped(files: PamFiles, names: Collection[str], *, unmarked_too: bool) -> PamFiles:
    own = (name for name in names if not (files.folder / name).is_symlink())
    return files.edited({n: without_face(files, n, unmarked_too=unmarked_too) for n in own})
